//! Line ends and offsets in a control's text.

/// A control's text with `\n` for each line end.
pub fn plain_lines(native: &str) -> String {
    native.replace("\r\n", "\n").replace('\r', "\n")
}

pub fn native_lines(text: &str) -> String {
    plain_lines(text).replace('\n', "\r\n")
}

/// For each character of [`plain_lines`], and for its end, the UTF-16 offset in the control's own text.
pub fn unit_offsets(native: &str) -> impl Iterator<Item = usize> {
    let (mut offset, mut after_return) = (0, false);
    native.chars().chain(['\0']).filter_map(move |character| {
        let start = (!(after_return && character == '\n')).then_some(offset);
        (offset, after_return) = (offset + character.len_utf16(), character == '\r');
        start
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_count_a_line_end_and_a_surrogate_pair_as_one() {
        let native = "a🙂\r\nb";
        assert_eq!(unit_offsets(native).collect::<Vec<_>>(), [0, 1, 3, 5, 6]);
        assert_eq!(plain_lines(native).chars().count(), 4);
        assert_eq!(native_lines("a\nb\r\nc"), "a\r\nb\r\nc");
    }
}
