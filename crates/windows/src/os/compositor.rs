//! One frame of a window from Windows.Graphics.Capture (Windows 10 1903 and later).

use std::time::Duration;

use deskhand_core::{Deadline, Rect};
use windows::Graphics::Capture::{Direct3D11CaptureFramePool, GraphicsCaptureItem};
use windows::Graphics::DirectX::{Direct3D11::IDirect3DDevice, DirectXPixelFormat};
use windows::Win32::Graphics::Direct3D::{D3D_DRIVER_TYPE_HARDWARE, D3D_DRIVER_TYPE_WARP};
use windows::Win32::Graphics::Direct3D11::*;
use windows::Win32::Graphics::Dxgi::IDXGIDevice;
use windows::Win32::System::WinRT::Direct3D11::{CreateDirect3D11DeviceFromDXGIDevice, IDirect3DDxgiInterfaceAccess};
use windows::Win32::System::WinRT::Graphics::Capture::IGraphicsCaptureItemInterop;
use windows_core::Interface;

use super::hwnd::Hwnd;
use super::worker;
use crate::bitmap::Bitmap;

pub fn is_supported() -> bool {
    windows_core::factory::<GraphicsCaptureItem, IGraphicsCaptureItemInterop>().is_ok()
}

pub fn capture(window: Hwnd, deadline: Deadline) -> Option<Bitmap> {
    let items = windows_core::factory::<GraphicsCaptureItem, IGraphicsCaptureItemInterop>().ok()?;
    // SAFETY: Windows checks the handle.
    let item: GraphicsCaptureItem = unsafe { items.CreateForWindow(window.raw()) }.ok()?;
    // A virtual machine may have no graphics device but the software one.
    let device = [D3D_DRIVER_TYPE_HARDWARE, D3D_DRIVER_TYPE_WARP].into_iter().find_map(|driver| {
        let (mut device, flags, module) = (None, D3D11_CREATE_DEVICE_BGRA_SUPPORT, Default::default());
        // SAFETY: `device` outlives the call.
        unsafe {
            D3D11CreateDevice(None, driver, module, flags, None, D3D11_SDK_VERSION, Some(&mut device), None, None)
        }
        .ok()?;
        device
    })?;
    // SAFETY: takes a live device.
    let wrapped = unsafe { CreateDirect3D11DeviceFromDXGIDevice(&device.cast::<IDXGIDevice>().ok()?) }.ok()?;
    let (wrapped, format) = (wrapped.cast::<IDirect3DDevice>().ok()?, DirectXPixelFormat::B8G8R8A8UIntNormalized);
    let pool = Direct3D11CaptureFramePool::CreateFreeThreaded(&wrapped, format, 1, item.Size().ok()?).ok()?;
    let session = pool.CreateCaptureSession(&item).ok()?;
    // Older versions of Windows lack these two.
    let _ = (session.SetIsCursorCaptureEnabled(false), session.SetIsBorderRequired(false));
    session.StartCapture().ok()?;
    let frame = worker::poll(deadline.within(Duration::from_secs(1)), || pool.TryGetNextFrame().ok());
    let bitmap = frame.and_then(|frame| download(&device, &frame.Surface().ok()?.cast().ok()?, window.frame()));
    let _ = (session.Close(), pool.Close());
    bitmap
}

fn download(device: &ID3D11Device, surface: &IDirect3DDxgiInterfaceAccess, frame: Rect) -> Option<Bitmap> {
    let (mut shape, mut staging, mut mapped) =
        (D3D11_TEXTURE2D_DESC::default(), None, D3D11_MAPPED_SUBRESOURCE::default());
    // SAFETY: the out values outlive the calls. Until `Unmap`, the mapping holds `Height` rows of `Width` pixels that
    // lie `RowPitch` apart.
    unsafe {
        let texture: ID3D11Texture2D = surface.GetInterface().ok()?;
        texture.GetDesc(&mut shape);
        let readable = D3D11_CPU_ACCESS_READ.0 as u32;
        shape = D3D11_TEXTURE2D_DESC {
            Usage: D3D11_USAGE_STAGING,
            BindFlags: 0,
            CPUAccessFlags: readable,
            MiscFlags: 0,
            ..shape
        };
        device.CreateTexture2D(&shape, None, Some(&mut staging)).ok()?;
        let (staging, context) = (staging?, device.GetImmediateContext().ok()?);
        context.CopyResource(&staging, &texture);
        context.Map(&staging, 0, D3D11_MAP_READ, 0, Some(&mut mapped)).ok()?;
        let pitch = mapped.RowPitch as usize;
        let length = pitch * (shape.Height as usize - 1) + shape.Width as usize * 4;
        let bytes = std::slice::from_raw_parts(mapped.pData.cast(), length).to_vec();
        context.Unmap(&staging, 0);
        Some(Bitmap { area: Rect::new(frame.x, frame.y, shape.Width as i32, shape.Height as i32), pitch, bytes })
    }
}
