//! Strict readers of a `VARIANT`. A property that an element lacks comes as another type, and reads as `None`.

use windows::Win32::System::Variant::*;

pub fn number(value: &VARIANT) -> Option<i32> {
    // SAFETY: the tag says which member is set.
    (value.vt() == VT_I4).then(|| unsafe { value.Anonymous.Anonymous.Anonymous.lVal })
}

pub fn real(value: &VARIANT) -> Option<f64> {
    // SAFETY: the tag says which member is set.
    (value.vt() == VT_R8).then(|| unsafe { value.Anonymous.Anonymous.Anonymous.dblVal })
}

pub fn flag(value: &VARIANT) -> Option<bool> {
    // SAFETY: the tag says which member is set.
    (value.vt() == VT_BOOL).then(|| unsafe { value.Anonymous.Anonymous.Anonymous.boolVal }.as_bool())
}

pub fn text(value: &VARIANT) -> Option<String> {
    // SAFETY: the tag says which member is set.
    (value.vt() == VT_BSTR).then(|| String::from_utf16_lossy(unsafe { &value.Anonymous.Anonymous.Anonymous.bstrVal }))
}

pub fn numbers(value: &VARIANT) -> Option<Vec<i32>> {
    // SAFETY: the tag says that it is an array of `i32`, whose data holds as many as its first bound tells.
    unsafe {
        let array =
            (value.vt().0 == VT_ARRAY.0 | VT_I4.0).then(|| value.Anonymous.Anonymous.Anonymous.parray.as_ref())??;
        let length = array.rgsabound[0].cElements as usize;
        (length > 0).then(|| std::slice::from_raw_parts(array.pvData.cast(), length).to_vec())
    }
}
