//! The compressions of whole files. They are told by their first bytes, and read as streams.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use super::limits::DICTIONARY_BYTES;

const READ_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

impl Compression {
    /// Enough for [`Self::of`].
    pub const MAGIC_BYTES: usize = 6;

    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstd),
            _ if skippable_zstd_frame(head) => Some(Self::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Self::Bzip2),
            _ => None,
        }
    }

    /// Reads through all the parts that parallel compressors and `cat` put one after another.
    pub fn decoder<'a>(self, packed: impl Read + 'a) -> Box<dyn Read + 'a> {
        let packed: Box<dyn BufRead + 'a> = Box::new(BufReader::with_capacity(READ_BYTES, packed));
        match self {
            Self::Gzip => Box::new(GzipMembers(Some(GzDecoder::new(packed)))),
            Self::Zstd => Box::new(ZstdFrames { packed: Some(packed), frame: None }),
            Self::Xz => Box::new(lzma_rust2::XzReader::new_mem_limit(packed, true, DICTIONARY_BYTES >> 10)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
        }
    }
}

/// A file's name without `.gz` or the like, if it has such an ending.
pub fn without_compression(name: &str) -> Option<&str> {
    [".gz", ".zst", ".xz", ".bz2"].iter().find_map(|ending| name.strip_suffix(ending))
}

/// The same, or else the name as it is.
pub fn plain_name(name: &str) -> &str {
    without_compression(name).unwrap_or(name)
}

/// flate2's own reader of several members fails on the zeros with which BSD tar pads its output.
struct GzipMembers<'a>(Option<GzDecoder<Box<dyn BufRead + 'a>>>);

impl Read for GzipMembers<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_next = member.get_mut().fill_buf()?.first().is_some_and(|byte| *byte != 0);
            let finished = self.0.take();
            if has_next {
                self.0 = finished.map(|member| GzDecoder::new(member.into_inner()));
            }
        }
        Ok(0)
    }
}

/// ruzstd reads one frame, and leaves its checksum to the caller.
struct ZstdFrames<'a> {
    /// It is here between two frames, and otherwise inside `frame`.
    packed: Option<Box<dyn BufRead + 'a>>,
    frame: Option<StreamingDecoder<Box<dyn BufRead + 'a>, FrameDecoder>>,
}

impl ZstdFrames<'_> {
    /// Returns false at the end of the stream.
    fn begin_frame(&mut self) -> io::Result<bool> {
        let Some(mut packed) = self.packed.take() else { return Ok(false) };
        // Only a skippable frame's magic begins with these bytes. pzstd writes one before each real frame.
        while let [0x50..=0x5f, ..] = packed.fill_buf()? {
            let mut header = [0; 8];
            packed.read_exact(&mut header)?;
            let [.., a, b, c, d] = header;
            io::copy(&mut packed.by_ref().take(u32::from_le_bytes([a, b, c, d]).into()), &mut io::sink())?;
        }
        if packed.fill_buf()?.first().is_none_or(|byte| *byte == 0) {
            return Ok(false);
        }
        let frame = StreamingDecoder::new_with_max_window_size(packed, DICTIONARY_BYTES.into());
        self.frame = Some(frame.map_err(io::Error::other)?);
        Ok(true)
    }

    fn end_frame(&mut self) -> io::Result<()> {
        let Some((packed, decoder)) = self.frame.take().map(StreamingDecoder::into_parts) else { return Ok(()) };
        if decoder.get_checksum_from_data().is_some_and(|stored| Some(stored) != decoder.get_calculated_checksum()) {
            return Err(io::Error::other("the zstd data does not match its checksum"));
        }
        self.packed = Some(packed);
        Ok(())
    }
}

impl Read for ZstdFrames<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(frame) = &mut self.frame {
                let count = frame.read(buffer)?;
                if count > 0 || buffer.is_empty() {
                    return Ok(count);
                }
                self.end_frame()?;
            }
            if !self.begin_frame()? {
                return Ok(0);
            }
        }
    }
}

fn skippable_zstd_frame(head: &[u8]) -> bool {
    matches!(head, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

/// Reads a compressed file that may be cut, since what it held before the cut is still evidence.
///
/// One stray byte stands for the failure. It makes the file end torn, even if it was cut between two batches.
pub struct UntilCut<R> {
    reader: Option<R>,
}

impl<R> UntilCut<R> {
    pub fn new(reader: R) -> Self {
        Self { reader: Some(reader) }
    }
}

impl<R: Read> Read for UntilCut<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        use io::ErrorKind::{Interrupted, OutOfMemory};
        let Some(reader) = &mut self.reader else { return Ok(0) };
        match reader.read(buffer) {
            Err(error) if !matches!(error.kind(), Interrupted | OutOfMemory) => {
                self.reader = None;
                [0].as_slice().read(buffer)
            }
            outcome => outcome,
        }
    }
}

/// Up to `count` bytes from the start of a stream.
pub fn head_of(reader: impl Read, count: usize) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    reader.take(count as u64).read_to_end(&mut head)?;
    Ok(head)
}
