//! The clipboard through the data-control protocol: wlroots' own, and the same again as a standard.

use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::Sender;

use deskhand_core::{Deadline, Result};
use parking_lot::Mutex;

use super::Selection;
use super::keeper::News;
use crate::link::{Link, On, adopt, ignore, lost, on};

macro_rules! protocol {
    ($name:ident, $($client:ident)::+, $manager:ident::$Manager:ident, $device:ident::$Device:ident,
        $offer:ident::$Offer:ident, $source:ident) => {
        mod $name {
            use $($client)::+::{$device, $manager::$Manager, $offer, $source};

            use super::*;

            type Offered = ($offer::$Offer, Arc<Mutex<Vec<String>>>);

            struct Control {
                link: Arc<Link>,
                manager: $Manager,
                device: $device::$Device,
                current: Option<Offered>,
                /// How many offers we have made. One that our own next one replaces is no news.
                offers: Arc<AtomicU32>,
            }

            pub fn open(link: &Arc<Link>, deadline: Deadline) -> Option<Box<dyn Selection>> {
                let (manager, current): ($Manager, _) = (link.bind(1, ignore())?, Arc::new(Mutex::new(None)));
                let (announced, selected) = (Mutex::new(None::<Offered>), current.clone());
                let told = On::<$device::$Device, $offer::$Offer>::parent(move |event| match event {
                    $device::Event::DataOffer { id } => {
                        let kinds = announced.lock().insert((id.clone(), Arc::default())).1.clone();
                        adopt(&id, move |event| {
                            if let $offer::Event::Offer { mime_type } = event {
                                kinds.lock().push(mime_type);
                            }
                        });
                    }
                    $device::Event::Selection { id } => *selected.lock() = id.and(announced.lock().take()),
                    _ => {}
                });
                let device = manager.get_data_device(&link.seat()?, &link.queue, told);
                link.roundtrip(deadline).ok()?;
                let current = current.lock().take();
                Some(Box::new(Control { link: link.clone(), manager, device, current, offers: Arc::default() }))
            }

            impl Selection for Control {
                fn kinds(&self) -> Vec<String> {
                    self.current.as_ref().map(|(_, kinds)| kinds.lock().clone()).unwrap_or_default()
                }

                fn receive(&self, kind: &str, _deadline: Deadline) -> Result<OwnedFd> {
                    let (reader, writer) = std::io::pipe().map_err(lost)?;
                    self.current.iter().for_each(|(offer, _)| offer.receive(kind.into(), writer.as_fd()));
                    self.link.flush().map(|()| reader.into())
                }

                fn offer(&mut self, kinds: &[&str], news: &Sender<News>, deadline: Deadline) -> Result<()> {
                    let (news, offers) = (news.clone(), self.offers.clone());
                    let number = offers.fetch_add(1, Ordering::SeqCst) + 1;
                    let told = on(move |event| match event {
                        $source::Event::Send { mime_type, fd } => drop(news.send(News::Fetch(mime_type, fd, Box::new(|| ())))),
                        _ if offers.load(Ordering::SeqCst) == number => drop(news.send(News::Replaced)),
                        _ => {}
                    });
                    let source = self.manager.create_data_source(&self.link.queue, told);
                    kinds.iter().for_each(|kind| source.offer(kind.to_string()));
                    self.device.set_selection(Some(&source));
                    self.link.roundtrip(deadline)
                }
            }
        }
    };
}

protocol!(
    standard,
    wayland_protocols::ext::data_control::v1::client,
    ext_data_control_manager_v1::ExtDataControlManagerV1,
    ext_data_control_device_v1::ExtDataControlDeviceV1,
    ext_data_control_offer_v1::ExtDataControlOfferV1,
    ext_data_control_source_v1
);

protocol!(
    wlroots,
    wayland_protocols_wlr::data_control::v1::client,
    zwlr_data_control_manager_v1::ZwlrDataControlManagerV1,
    zwlr_data_control_device_v1::ZwlrDataControlDeviceV1,
    zwlr_data_control_offer_v1::ZwlrDataControlOfferV1,
    zwlr_data_control_source_v1
);

pub fn is_offered(link: &Link) -> bool {
    link.offers("ext_data_control_manager_v1") || link.offers("zwlr_data_control_manager_v1")
}

pub(super) fn open(link: &Arc<Link>, deadline: Deadline) -> Option<Box<dyn Selection>> {
    standard::open(link, deadline).or_else(|| wlroots::open(link, deadline))
}
