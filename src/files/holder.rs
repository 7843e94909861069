//! Keeps in memory the files that come out of archives, pipes and text, since a reader may not write to disk.
//!
//! The first files are held as they are. Later ones are cut into chunks, and each distinct chunk is held once, and
//! compressed. Raft gives every node the same batches, so twenty copies of a log take little more room than one.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use fastcdc::v2020::FastCDC;

use super::{SourceFile, limits};
use crate::sys::memory;
use crate::words;

/// So much is held as it is, which is the fastest to read.
const PLAIN_BYTES: u64 = 128 << 20;
// The content decides where a chunk ends. So two nodes have the same chunks, even if their segments begin elsewhere.
const SMALLEST_CHUNK_BYTES: usize = 16 << 10;
const USUAL_CHUNK_BYTES: usize = 32 << 10;
const LARGEST_CHUNK_BYTES: usize = 128 << 10;
/// So much is collected before it is cut into chunks.
const PENDING_BYTES: usize = 1 << 20;

pub struct Holder {
    plain_room: u64,
    limit_bytes: u64,
    held_bytes: u64,
    /// By the length and the CRC of their unpacked bytes.
    chunks: HashMap<(usize, u32), Arc<[u8]>>,
    encoder: snap::raw::Encoder,
    scratch: Vec<u8>,
}

impl Default for Holder {
    fn default() -> Self {
        Self::new(PLAIN_BYTES, limits::UNPACKED_BYTES)
    }
}

/// A file that a [`Holder`] is being given piece by piece.
#[derive(Default)]
pub struct Growing {
    /// The bytes that follow the chunks.
    pending: Vec<u8>,
    chunks: Chunks,
    is_chunked: bool,
}

impl Growing {
    pub fn size(&self) -> u64 {
        self.chunks.size() + self.pending.len() as u64
    }
}

impl Holder {
    /// `limit_bytes` bounds each file, and also the memory of all files.
    pub fn new(plain_room: u64, limit_bytes: u64) -> Self {
        let (chunks, encoder) = (HashMap::new(), snap::raw::Encoder::new());
        Self { plain_room, limit_bytes, held_bytes: 0, chunks, encoder, scratch: Vec::new() }
    }

    /// Holds all that `reader` has. `size` is what an archive declares, which need not be true.
    pub fn read(&mut self, path: PathBuf, size: Option<u64>, mut reader: impl Read) -> io::Result<SourceFile> {
        let mut file = Growing::default();
        if let Some(size) = size {
            self.allow(size)?;
            file.is_chunked = size > self.plain_room || file.pending.try_reserve_exact(size as usize).is_err();
        }
        let mut writer = io::BufWriter::with_capacity(64 << 10, Appender { holder: self, file: &mut file });
        io::copy(&mut reader, &mut writer)?;
        writer.into_inner().map_err(io::IntoInnerError::into_error)?;
        self.finish(path, file)
    }

    pub fn append(&mut self, file: &mut Growing, bytes: &[u8]) -> io::Result<()> {
        self.allow(file.size() + bytes.len() as u64)?;
        memory::append(&mut file.pending, bytes)?;
        file.is_chunked |= file.size() > self.plain_room;
        if file.is_chunked && file.pending.len() >= PENDING_BYTES {
            self.cut(file, LARGEST_CHUNK_BYTES)?;
        }
        Ok(())
    }

    pub fn finish(&mut self, path: PathBuf, mut file: Growing) -> io::Result<SourceFile> {
        if file.is_chunked {
            self.cut(&mut file, 0)?;
            return Ok(SourceFile::in_chunks(path, file.chunks));
        }
        self.plain_room = self.plain_room.saturating_sub(file.size());
        self.count(file.size())?;
        file.pending.shrink_to_fit();
        Ok(SourceFile::in_memory(path, file.pending))
    }

    /// Moves pending bytes into chunks, until at most `left_bytes` are left.
    fn cut(&mut self, file: &mut Growing, left_bytes: usize) -> io::Result<()> {
        let mut done = 0;
        for chunk in FastCDC::new(&file.pending, SMALLEST_CHUNK_BYTES, USUAL_CHUNK_BYTES, LARGEST_CHUNK_BYTES) {
            if file.pending.len() - done <= left_bytes {
                break;
            }
            let packed = self.share(&file.pending[done..][..chunk.length])?;
            file.chunks.0.push(Chunk { end: file.chunks.size() + chunk.length as u64, packed });
            done += chunk.length;
        }
        file.pending.drain(..done);
        file.pending.shrink_to(2 * PENDING_BYTES);
        Ok(())
    }

    /// The compressed form of `bytes`, which an earlier file may have brought already.
    fn share(&mut self, bytes: &[u8]) -> io::Result<Arc<[u8]>> {
        self.count(size_of::<Chunk>() as u64)?;
        let key = (bytes.len(), crc32c::crc32c(bytes));
        self.scratch.resize(snap::raw::max_compress_len(LARGEST_CHUNK_BYTES), 0);
        if let Some(known) = self.chunks.get(&key) {
            let length = snap::raw::Decoder::new().decompress(known, &mut self.scratch)?;
            if self.scratch[..length] == *bytes {
                return Ok(known.clone());
            }
        }
        let length = self.encoder.compress(bytes, &mut self.scratch)?;
        self.count(length as u64)?;
        let packed: Arc<[u8]> = self.scratch[..length].into();
        self.chunks.insert(key, packed.clone());
        Ok(packed)
    }

    /// A small allocation that fails ends the process. So each time that one more step is held, two must still be free.
    fn count(&mut self, bytes: u64) -> io::Result<()> {
        const STEP_BYTES: u64 = 8 << 20;
        let steps_before = self.held_bytes / STEP_BYTES;
        self.held_bytes += bytes;
        self.allow(self.held_bytes)?;
        if self.held_bytes / STEP_BYTES > steps_before && !memory::is_available(2 * STEP_BYTES as usize) {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        Ok(())
    }

    fn allow(&self, bytes: u64) -> io::Result<()> {
        if bytes > self.limit_bytes {
            let limit = words::limit(self.limit_bytes);
            return Err(limits::exceeded(format!("its metadata files unpack to more than {limit}")));
        }
        Ok(())
    }
}

struct Appender<'a> {
    holder: &'a mut Holder,
    file: &'a mut Growing,
}

impl Write for Appender<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.holder.append(self.file, bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// One file's chunks, in order.
#[derive(Debug, Default)]
pub struct Chunks(Vec<Chunk>);

#[derive(Debug)]
struct Chunk {
    /// The position after its last byte.
    end: u64,
    packed: Arc<[u8]>,
}

impl Chunks {
    pub fn size(&self) -> u64 {
        self.0.last().map_or(0, |last| last.end)
    }

    /// Replaces `buffer` with up to `count` bytes from `position`.
    pub fn read_range(&self, position: u64, count: usize, buffer: &mut Vec<u8>) -> io::Result<()> {
        let wanted = usize::try_from(self.size().saturating_sub(position)).map_or(count, |left| left.min(count));
        buffer.clear();
        buffer.try_reserve_exact(wanted)?;
        let mut unpacked = vec![0; LARGEST_CHUNK_BYTES];
        for chunk in &self.0[self.0.partition_point(|chunk| chunk.end <= position)..] {
            if buffer.len() == wanted {
                break;
            }
            let length = snap::raw::Decoder::new().decompress(&chunk.packed, &mut unpacked)?;
            let unread = (chunk.end - position) as usize - buffer.len();
            let rest = &unpacked[length - unread..length];
            buffer.extend_from_slice(&rest[..unread.min(wanted - buffer.len())]);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        fastrand::Rng::with_seed(1).fill(&mut bytes);
        bytes
    }

    #[test]
    fn any_range_of_a_file_in_chunks_reads_back() {
        let (bytes, mut rng) = (noise(3 << 20), fastrand::Rng::with_seed(2));
        for plain_room in [0, 2 << 20, 4 << 20] {
            let file = Holder::new(plain_room, u64::MAX).read("a".into(), None, &bytes[..]).unwrap();
            assert_eq!(file.is_read_in_windows(), plain_room < 3 << 20);
            assert!(file.contents().unwrap()[..] == bytes[..]);
            for _ in 0..100 {
                let (position, count) = (rng.usize(..bytes.len() + 9000), rng.usize(..300_000));
                let wanted = &bytes[position.min(bytes.len())..(position + count).min(bytes.len())];
                assert!(file.part(position, count).unwrap() == wanted, "{count} bytes from {position}");
            }
        }
    }

    #[test]
    fn copies_share_their_memory_wherever_they_begin() {
        let (bytes, mut holder) = (noise(8 << 20), Holder::new(0, u64::MAX));
        for node in 0..10 {
            holder.read("a".into(), None, &bytes[node * 7001..]).unwrap();
        }
        assert!(holder.held_bytes < 12 << 20, "{} bytes are held", holder.held_bytes);
    }

    #[test]
    fn a_file_is_held_up_to_the_limit_and_no_further() {
        const LIMIT: u64 = 1 << 20;
        let zeros = |count| Holder::new(LIMIT, LIMIT).read("a".into(), None, io::repeat(0).take(count));
        assert_eq!(zeros(LIMIT).unwrap().size, LIMIT);
        assert_eq!(zeros(LIMIT + 1).unwrap_err().to_string(), "its metadata files unpack to more than 1 MiB");
    }
}
