//! An `AXUIElement`, and its values as plain data.

use std::ops::Range;
use std::ptr::{self, NonNull};
use std::time::{Duration, Instant};

use deskhand_core::{Deadline, Point};
use objc2::rc::{Retained, autoreleasepool};
use objc2_application_services::{AXCopyMultipleAttributeOptions, AXError, AXUIElement, AXValue, AXValueType};
use objc2_core_foundation::{
    CFArray, CFBoolean, CFDate, CFNumber, CFRange, CFRetained, CFString, CFType, CGPoint, CGSize, Type,
};
use objc2_foundation::{NSDate, NSISO8601DateFormatOptions, NSISO8601DateFormatter, NSString, NSTimeZone};

use super::{private, process, server};
use crate::ax::{Element, Fault, Name, Reply, Value};

/// Equality and hashes are `CFEqual` and `CFHash`, which hold across reads.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Ax(CFRetained<AXUIElement>);

// SAFETY: an element is only a token for an object in another process, and the client calls work from any thread.
unsafe impl Send for Ax {}
// SAFETY: as above. Its one mutable part is the timeout, where either of two racing writes will do.
unsafe impl Sync for Ax {}

impl Ax {
    pub fn application(pid: u32) -> Self {
        // SAFETY: it only makes a token, for any number.
        Self(unsafe { AXUIElement::new_application(pid.cast_signed()) })
    }

    pub fn system() -> Self {
        // SAFETY: it only makes a token.
        Self(unsafe { AXUIElement::new_system_wide() })
    }

    pub fn pid(&self) -> Option<u32> {
        let mut pid = 0;
        // SAFETY: the pointer is to a live `pid_t`.
        (unsafe { self.0.pid(NonNull::from(&mut pid)) } == AXError::Success).then_some(pid.cast_unsigned())
    }

    pub fn window_id(&self, deadline: Deadline) -> Reply<u32> {
        let (get, mut id) = (private::_AXUIElementGetWindow.ok_or(Fault::Refused(AXError::NotImplemented.0))?, 0);
        // SAFETY: both references are live, and it only writes the id.
        self.ask(deadline, |element| AXError(unsafe { get(element, &mut id) })).map(|()| id)
    }

    /// Of an application or the system. `point` is in desktop coordinates.
    pub fn at(&self, point: Point, deadline: Deadline) -> Reply<Self> {
        // SAFETY: `copy` gives a live pointer for the result.
        self.copy(deadline, |element, out| unsafe {
            element.copy_element_at_position(point.x as f32, point.y as f32, out)
        })
        .map(Self)
    }

    /// One round trip.
    pub fn ask(&self, deadline: Deadline, request: impl FnOnce(&AXUIElement) -> AXError) -> Reply<()> {
        let (start, patience) = (Instant::now(), deadline.left());
        // A timeout of zero would mean the default of six seconds.
        if patience < Duration::from_millis(1) {
            return Err(Fault::Silent);
        }
        // SAFETY: the element is live and the timeout is positive.
        unsafe { self.0.set_messaging_timeout(patience.as_secs_f32()) };
        let status = autoreleasepool(|_| request(&self.0));
        match Fault::check(status.0) {
            // The code of a timeout also comes at once, when no message can be sent.
            Err(Fault::Silent) if start.elapsed() < (patience / 2).min(Duration::from_millis(100)) => {
                Err(if self.pid().is_some_and(process::is_running) { Fault::Unreachable } else { Fault::Gone })
            }
            other => other,
        }
    }

    /// For a request that follows the Copy rule.
    fn copy<T: Type>(
        &self,
        deadline: Deadline,
        request: impl FnOnce(&AXUIElement, NonNull<*const T>) -> AXError,
    ) -> Reply<CFRetained<T>> {
        let mut result = ptr::null();
        self.ask(deadline, |element| request(element, NonNull::from(&mut result)))?;
        let result = NonNull::new(result.cast_mut()).ok_or(Fault::Refused(AXError::NoValue.0))?;
        // SAFETY: a request that succeeded left an object that we own.
        Ok(unsafe { CFRetained::from_raw(result) })
    }
}

impl Element for Ax {
    fn values(&self, names: &[Name], deadline: Deadline) -> Reply<Vec<Value<Self>>> {
        let names: Vec<_> = names.iter().map(|name| CFString::from_str(name)).collect();
        let (names, keep_going) = (CFArray::from_retained_objects(&names), AXCopyMultipleAttributeOptions::empty());
        // SAFETY: the array holds strings, and `copy` gives a live pointer for the result.
        let values = self.copy(deadline, |element, out| unsafe {
            element.copy_multiple_attribute_values(names.as_opaque(), keep_going, out)
        })?;
        let values = server::members(&values);
        // The call can succeed for an element that is gone, with the error in place of each value.
        let error = |value: &CFRetained<CFType>| unpack(value.downcast_ref()?, AXValueType::AXError, 0_i32);
        if !values.is_empty() && values.iter().all(|value| error(value) == Some(AXError::InvalidUIElement.0)) {
            return Err(Fault::Gone);
        }
        Ok(values.iter().map(|value| decode(value).unwrap_or_default()).collect())
    }

    fn count(&self, name: Name, deadline: Deadline) -> Reply<usize> {
        let (name, mut count) = (CFString::from_str(name), 0);
        // SAFETY: the pointer is to a live `CFIndex`.
        self.ask(deadline, |element| unsafe { element.attribute_value_count(&name, NonNull::from(&mut count)) })?;
        Ok(count.try_into().unwrap_or(0))
    }

    fn slice(&self, name: Name, range: Range<usize>, deadline: Deadline) -> Reply<Vec<Self>> {
        let (name, range) = (CFString::from_str(name), cf_range(range));
        // SAFETY: `copy` gives a live pointer for the result; a range out of bounds is an error.
        self.copy(deadline, |element, out| unsafe {
            element.copy_attribute_values(&name, range.location, range.length, out)
        })
        .map(|array| elements(&array))
    }

    fn text_start(&self, units: usize, deadline: Deadline) -> Reply<Value<Self>> {
        let (name, range) = (CFString::from_str("AXStringForRange"), encode(Value::Range(0..units))?);
        // SAFETY: this attribute's parameter is a range, and `copy` gives a live pointer for the result.
        self.copy(deadline, |element, out| unsafe { element.copy_parameterized_attribute_value(&name, &range, out) })
            .map(|text| decode(&text).unwrap_or_default())
    }

    fn actions(&self, deadline: Deadline) -> Reply<Vec<String>> {
        // SAFETY: `copy` gives a live pointer for the result.
        let names = self.copy(deadline, |element, out| unsafe { element.copy_action_names(out) })?;
        Ok(server::members(&names).iter().filter_map(|name| name.downcast_ref().map(server::string)).collect())
    }

    fn settable(&self, name: Name, deadline: Deadline) -> Reply<bool> {
        let (name, mut settable) = (CFString::from_str(name), 0);
        // SAFETY: the pointer is to a live `Boolean`.
        self.ask(deadline, |element| unsafe { element.is_attribute_settable(&name, NonNull::from(&mut settable)) })?;
        Ok(settable != 0)
    }

    fn set(&self, name: Name, value: Value<Self>, deadline: Deadline) -> Reply<()> {
        let (name, value) = (CFString::from_str(name), encode(value)?);
        // SAFETY: the value is of a kind that the API can send; the app refuses one that the attribute does not take.
        self.ask(deadline, |element| unsafe { element.set_attribute_value(&name, &value) })
    }

    fn perform(&self, action: &str, deadline: Deadline) -> Reply<()> {
        // SAFETY: both objects are live; an unknown action is an error.
        self.ask(deadline, |element| unsafe { element.perform_action(&CFString::from_str(action)) })
    }
}

fn cf_range(range: Range<usize>) -> CFRange {
    CFRange { location: range.start.cast_signed(), length: range.len().cast_signed() }
}

fn elements(array: &CFArray) -> Vec<Ax> {
    server::members(array).into_iter().filter_map(|member| member.downcast().ok().map(Ax)).collect()
}

/// `T` is the C type that `kind` names.
fn unpack<T>(value: &AXValue, kind: AXValueType, mut into: T) -> Option<T> {
    // SAFETY: each caller pairs `kind` with its type, and a value of another kind writes nothing.
    unsafe { value.value(kind, NonNull::from(&mut into).cast()) }.then_some(into)
}

/// `T` is the C type that `kind` names.
fn pack<T>(kind: AXValueType, from: T) -> Option<CFRetained<CFType>> {
    // SAFETY: each caller pairs `kind` with its type, which is copied.
    unsafe { AXValue::new(kind, NonNull::from(&from).cast()) }.map(Into::into)
}

fn decode(value: &CFType) -> Option<Value<Ax>> {
    let structure = |value: &AXValue| {
        let point = |at: CGPoint| Value::Point(Point::new(at.x.round() as i32, at.y.round() as i32));
        let size = |size: CGSize| Value::Size(size.width.round() as i32, size.height.round() as i32);
        let range = || {
            let CFRange { location, length } = unpack(value, AXValueType::CFRange, cf_range(0..0))?;
            Some(Value::Range(location.try_into().ok()?..location.checked_add(length)?.try_into().ok()?))
        };
        (unpack(value, AXValueType::CGPoint, CGPoint::ZERO).map(point))
            .or_else(|| unpack(value, AXValueType::CGSize, CGSize::ZERO).map(size))
            .or_else(range)
    };
    let date = |date: &CFDate| {
        let date = NSDate::dateWithTimeIntervalSinceReferenceDate(date.absolute_time());
        Value::Date(autoreleasepool(|_| local_dates().stringFromDate(&date).to_string()))
    };
    (value.downcast_ref().map(|text| Value::Text(server::string(text))))
        .or_else(|| value.downcast_ref().and_then(structure))
        .or_else(|| value.downcast_ref().map(|flag: &CFBoolean| Value::Flag(flag.as_bool())))
        .or_else(|| value.downcast_ref().and_then(server::number).map(Value::Number))
        .or_else(|| value.downcast_ref().map(|array| Value::Elements(elements(array))))
        .or_else(|| value.downcast_ref().map(|element: &AXUIElement| Value::Element(Ax(element.retain()))))
        .or_else(|| value.downcast_ref().map(date))
}

fn encode(value: Value<Ax>) -> Reply<CFRetained<CFType>> {
    let encoded = match value {
        Value::Missing => None,
        Value::Text(text) => Some(CFString::from_str(&text).into()),
        Value::Number(number) => Some(CFNumber::new_f64(number).into()),
        Value::Flag(flag) => Some(CFBoolean::new(flag).retain().into()),
        Value::Date(text) => autoreleasepool(|_| {
            let date = local_dates().dateFromString(&NSString::from_str(&text))?;
            CFDate::new(None, date.timeIntervalSinceReferenceDate()).map(Into::into)
        }),
        Value::Point(at) => pack(AXValueType::CGPoint, server::cg_point(at)),
        Value::Size(width, height) => pack(AXValueType::CGSize, CGSize::new(width.into(), height.into())),
        Value::Range(range) => pack(AXValueType::CFRange, cf_range(range)),
        Value::Element(element) => Some(element.0.into()),
        Value::Elements(elements) => {
            let elements: Vec<_> = elements.into_iter().map(|element| element.0).collect();
            Some(CFArray::from_retained_objects(&elements).as_opaque().retain().into())
        }
    };
    encoded.ok_or(Fault::Refused(AXError::IllegalArgument.0))
}

fn local_dates() -> Retained<NSISO8601DateFormatter> {
    use NSISO8601DateFormatOptions as Options;
    let formatter = NSISO8601DateFormatter::new();
    formatter.setTimeZone(Some(&NSTimeZone::localTimeZone()));
    formatter.setFormatOptions(Options::WithFullDate | Options::WithTime | Options::WithColonSeparatorInTime);
    formatter
}
