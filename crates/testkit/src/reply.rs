//! What a tool answered: its text, its refs and its image.

use base64::Engine;
use serde_json::Value;

#[derive(Clone)]
pub struct Reply {
    pub text: String,
    pub is_error: bool,
    /// The whole `result`.
    pub result: Value,
}

impl std::fmt::Debug for Reply {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

impl Reply {
    pub(crate) fn of(mut response: Value) -> Self {
        if let Some(error) = response.get("error") {
            return Self { text: error.to_string(), is_error: true, result: Value::Null };
        }
        let result = response["result"].take();
        let texts = result["content"].as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
        Self { text: texts.collect::<Vec<_>>().join("\n"), is_error: result["isError"] == true, result }
    }

    /// Asserts that the text has these words.
    #[track_caller]
    pub fn shows(&self, words: &str) -> &Self {
        self.line(words);
        self
    }

    /// Asserts that the text does not have these words.
    #[track_caller]
    pub fn lacks(&self, words: &str) -> &Self {
        assert!(!self.text.contains(words), "{words:?} is in:\n{}", self.text);
        self
    }

    /// The first line with these words.
    #[track_caller]
    pub fn line(&self, words: &str) -> &str {
        let Some(line) = self.text.lines().find(|line| line.contains(words)) else {
            panic!("{words:?} is not in:\n{}", self.text)
        };
        line
    }

    /// The ref on the first line with these words: `reply.ref_of(r#"button "Save""#)`.
    #[track_caller]
    pub fn ref_of(&self, words: &str) -> String {
        let (_, rest) = self.line(words).split_once("[ref=").expect("the line has a ref");
        rest.split(']').next().unwrap().to_owned()
    }

    /// The image file, in whatever format.
    #[track_caller]
    pub fn image_bytes(&self) -> Vec<u8> {
        let data = self.result["content"].as_array().into_iter().flatten().find_map(|part| part["data"].as_str());
        let Some(data) = data else { panic!("no image with:\n{}", self.text) };
        base64::prelude::BASE64_STANDARD.decode(data).unwrap()
    }

    #[track_caller]
    pub fn image(&self) -> Image {
        Image::decode(&self.image_bytes())
    }
}

pub struct Image {
    pub width: u32,
    pub height: u32,
    pixels: Vec<[u8; 3]>,
}

impl Image {
    #[track_caller]
    pub fn decode(png: &[u8]) -> Self {
        let mut decoder = png::Decoder::new(std::io::Cursor::new(png));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().expect("a PNG");
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        let pixels = bytes.chunks(frame.color_type.samples()).map(|pixel| *pixel.first_chunk().expect("colour"));
        Self { width: frame.width, height: frame.height, pixels: pixels.collect() }
    }

    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        self.pixels[(y * self.width + x) as usize]
    }

    /// `[x, y, width, height]` of the box around all pixels of exactly this colour.
    pub fn find(&self, colour: [u8; 3]) -> Option<[u32; 4]> {
        let places = (0..).zip(&self.pixels).filter(|(_, pixel)| **pixel == colour);
        let (xs, ys): (Vec<u32>, Vec<u32>) = places.map(|(index, _)| (index % self.width, index / self.width)).unzip();
        let (x, y) = (*xs.iter().min()?, *ys.first()?);
        Some([x, y, xs.iter().max()? - x + 1, ys.last()? - y + 1])
    }
}
