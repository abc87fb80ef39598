//! Reads, writes, fills and copies, at any byte offset.

use std::collections::VecDeque;
use std::ops::Range;

use pollster::block_on;
use wgpu::{BufferUsages, MapMode, TextureUsages};

use super::batch::{Batch, Command};
use super::helper::{MOST_BLIT_BYTES, Pattern};
use super::parallel::{copiers_for, in_parallel};
use super::queue::{State, Urgency};
use super::staging::{CHUNK_BYTES, CHUNKS_IN_FLIGHT, Staging};
use super::{Hardware, require_usage, texture};
use crate::Error;
use crate::memory::{Allocation, Inbox, Storage};
use crate::sync::Patience;

/// Writes and patterns up to this size travel in the batch's arena.
const MOST_INLINE_BYTES: usize = 16 << 10;

/// A write, a fill or a copy, which may be queued in several pieces.
#[derive(Clone, Copy)]
struct Change<'a> {
    source: Option<&'a Allocation>,
    target: &'a Allocation,
    /// Of all the pieces together.
    bytes: u64,
}

/// How the host's bytes lie in a staging buffer.
#[derive(Clone, Copy)]
enum Arrangement<'a> {
    /// As they are. wgpu copies whole words, so a read may take in a few bytes before and after.
    Flat { buffer: &'a wgpu::Buffer, offset: u64 },
    /// One mip level, in rows of `row` bytes that start `pitch` apart.
    Rows { texture: &'a wgpu::Texture, level: u32, row: usize, pitch: usize },
}

impl<'a> Arrangement<'a> {
    fn of(allocation: &'a Allocation, offset: u64, mode: MapMode) -> Result<Self, Error> {
        let (buffer_usage, texture_usage) = match mode {
            MapMode::Read => (BufferUsages::COPY_SRC, TextureUsages::COPY_SRC),
            MapMode::Write => (BufferUsages::COPY_DST, TextureUsages::COPY_DST),
        };
        let Storage::Texture(texture) = &allocation.block.storage else {
            require_usage(allocation.buffer(), buffer_usage)?;
            return Ok(Self::Flat { buffer: allocation.buffer(), offset });
        };
        texture::require_usage(texture, texture_usage)?;
        let (level, row) = texture::level_at(texture, offset);
        let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        Ok(Self::Rows { texture, level, row: row as usize, pitch: pitch as usize })
    }

    /// Splits `len` of the host's bytes into pieces that each fit a staging buffer.
    fn chunks(self, len: usize) -> impl Iterator<Item = Range<usize>> {
        let (step, skew) = match self {
            Self::Flat { offset, .. } => (CHUNK_BYTES, offset as usize % 4),
            Self::Rows { row, pitch, .. } => ((CHUNK_BYTES / pitch).max(1) * row, 0),
        };
        let starts = (0..if len == 0 { 0 } else { len + skew }).step_by(step);
        starts.map(move |start| start.saturating_sub(skew)..(start + step - skew).min(len))
    }

    fn staged_bytes(self, chunk: &Range<usize>) -> usize {
        match self {
            Self::Flat { offset, .. } => {
                ((offset as usize + chunk.start) % 4 + chunk.len()).next_multiple_of(4)
            }
            Self::Rows { row, pitch, .. } => chunk.len() / row * pitch,
        }
    }

    /// Where each run of a chunk's bytes starts in its staging buffer, and how long the runs are.
    fn runs(self, chunk: &Range<usize>) -> (impl Iterator<Item = usize> + use<>, usize) {
        let (first, pitch, run) = match self {
            Self::Flat { offset, .. } => ((offset as usize + chunk.start) % 4, 1, chunk.len()),
            Self::Rows { row, pitch, .. } => (0, pitch, row),
        };
        ((first..).step_by(pitch), run)
    }

    /// Copies between a chunk's place on the device and its staging buffer.
    fn add_copy(self, batch: &mut Batch, chunk: &Range<usize>, staging: &Staging) {
        let bytes = self.staged_bytes(chunk) as u64;
        match self {
            Self::Flat { buffer, offset } => {
                let (device, host) =
                    ((buffer, (offset + chunk.start as u64) & !3), (&staging.buffer, 0));
                match staging.mode {
                    MapMode::Read => batch.copy(device, host, bytes),
                    MapMode::Write => batch.copy(host, device, bytes),
                }
            }
            Self::Rows { texture, level, row, pitch } => batch.commands.push(Command::Rows {
                staging: staging.clone(),
                texture: texture.clone(),
                level,
                rows: (chunk.start / row) as u32..(chunk.end / row) as u32,
                pitch: pitch as u32,
            }),
        }
        batch.staging.push(staging.clone());
    }
}

impl Hardware {
    pub(crate) async fn read(
        &self,
        allocation: &Allocation,
        offset: u64,
        into: &mut Inbox<'_>,
        patience: Patience,
    ) -> Result<(), Error> {
        let arrangement = Arrangement::of(allocation, offset, MapMode::Read)?;
        if into.room() == 0 {
            return self.finish(patience).await;
        }
        let urgency = Urgency::of(allocation.is_shared());
        let (len, copiers) = (into.room(), copiers_for(into.room(), patience));
        let pieces = arrangement.chunks(len).map(|chunk| (into.split_off(chunk.len()), chunk));
        if copiers == 1 {
            return self.read_pieces(arrangement, pieces, urgency, patience).await;
        }
        in_parallel(copiers, pieces, |pieces| {
            block_on(self.read_pieces(arrangement, pieces, urgency, patience))
        })
    }

    async fn read_pieces(
        &self,
        arrangement: Arrangement<'_>,
        mut pieces: impl Iterator<Item = (Inbox<'_>, Range<usize>)>,
        urgency: Urgency,
        patience: Patience,
    ) -> Result<(), Error> {
        let mut coming = VecDeque::new();
        loop {
            for (into, chunk) in pieces.by_ref().take(CHUNKS_IN_FLIGHT - coming.len()) {
                let staging =
                    self.staging(MapMode::Read, arrangement.staged_bytes(&chunk) as u64)?;
                let ticket = self
                    .submit_with(urgency, |batch| arrangement.add_copy(batch, &chunk, &staging))?;
                coming.push_back((into, chunk, staging, ticket));
            }
            let Some((mut into, chunk, staging, ticket)) = coming.pop_front() else {
                return Ok(());
            };
            self.settle(&ticket, patience).await?;
            self.wait_for(&staging.signal, &ticket.submission, patience).await?;
            let contents = staging.contents().map_err(|_| self.lose())?;
            let (starts, run) = arrangement.runs(&chunk);
            starts
                .take(chunk.len() / run)
                .for_each(|start| into.push(&contents[start..start + run]));
            assert_eq!(into.room(), 0, "a chunk is a whole number of runs");
            drop(contents);
            self.staging.put(staging);
        }
    }

    pub(crate) async fn write(
        &self,
        allocation: &Allocation,
        offset: u64,
        data: &[u8],
        patience: Patience,
    ) -> Result<(), Error> {
        let arrangement = Arrangement::of(allocation, offset, MapMode::Write)?;
        let Arrangement::Flat { buffer, .. } = arrangement else {
            return self.write_staged(allocation, arrangement, data, patience).await;
        };
        // A word that the write shares with its neighbours is merged by a shader. One that it shares
        // only with padding need not be.
        let head = ((offset.next_multiple_of(4) - offset) as usize).min(data.len());
        let reaches_padding = offset + data.len() as u64 == allocation.size;
        let tail = if reaches_padding { 0 } else { (data.len() - head) % 4 };
        let end = data.len() - tail;
        for (part, whole_words) in [(0..head, false), (head..end, true), (end..data.len(), false)] {
            let (at, bytes) = (offset + part.start as u64, &data[part]);
            if bytes.len() > MOST_INLINE_BYTES {
                let arrangement = Arrangement::Flat { buffer, offset: at };
                self.write_staged(allocation, arrangement, bytes, patience).await?;
            } else if !bytes.is_empty() {
                let add = |batch: &mut Batch| {
                    let (arena, len) = (&self.fixtures()?.arena, bytes.len() as u64);
                    let start = u64::from(batch.put(bytes, 4));
                    if whole_words {
                        batch.copy((arena, start), (buffer, at), len.next_multiple_of(4));
                        return Ok(());
                    }
                    let pattern = Pattern { buffer: arena, bytes: start..start + len, phase: 0 };
                    self.blit(batch, pattern, buffer, at..at + len)
                };
                self.change(
                    Change { source: None, target: allocation, bytes: data.len() as u64 },
                    add,
                    patience,
                )
                .await?;
            }
        }
        self.check_alive()
    }

    async fn write_staged(
        &self,
        allocation: &Allocation,
        arrangement: Arrangement<'_>,
        data: &[u8],
        patience: Patience,
    ) -> Result<(), Error> {
        let (chunks, copiers) = (arrangement.chunks(data.len()), copiers_for(data.len(), patience));
        if copiers == 1 {
            return self.write_chunks(allocation, arrangement, data, chunks, patience).await;
        }
        in_parallel(copiers, chunks, |chunks| {
            block_on(self.write_chunks(allocation, arrangement, data, chunks, patience))
        })
    }

    async fn write_chunks(
        &self,
        allocation: &Allocation,
        arrangement: Arrangement<'_>,
        data: &[u8],
        chunks: impl Iterator<Item = Range<usize>>,
        patience: Patience,
    ) -> Result<(), Error> {
        for chunk in chunks {
            let bytes = arrangement.staged_bytes(&chunk);
            let staging = self.stage(bytes, |mapped| {
                let (starts, run) = arrangement.runs(&chunk);
                for (from, start) in data[chunk.clone()].chunks_exact(run).zip(starts) {
                    mapped.slice(start..start + run).copy_from_slice(from);
                }
            })?;
            let add = |batch: &mut Batch| {
                arrangement.add_copy(batch, &chunk, &staging);
                batch.load.staged += staging.buffer.size();
                Ok(())
            };
            self.change(
                Change { source: None, target: allocation, bytes: data.len() as u64 },
                add,
                patience,
            )
            .await?;
        }
        Ok(())
    }

    /// Queues commands that write `target`.
    async fn change(
        &self,
        Change { source, target, bytes }: Change<'_>,
        add: impl FnOnce(&mut Batch) -> Result<(), Error>,
        patience: Patience,
    ) -> Result<(), Error> {
        let urgency = Urgency::of(target.is_shared() || source.is_some_and(Allocation::is_shared));
        let oldest = self.enqueue(urgency, |State { batch, .. }| {
            add(batch)?;
            batch.note(target.flow_from(source, bytes));
            Ok(())
        })?;
        match oldest {
            Some(oldest) => self.settle(&oldest, patience).await,
            None => Ok(()),
        }
    }

    fn change_blocking(
        &self,
        change: Change<'_>,
        add: impl FnOnce(&mut Batch) -> Result<(), Error>,
    ) -> Result<(), Error> {
        block_on(self.change(change, add, Patience::Block))
    }

    pub(crate) fn fill(
        &self,
        target: &Allocation,
        range: Range<u64>,
        pattern: &[u8],
    ) -> Result<(), Error> {
        let (buffer, is_zero) = (target.buffer(), pattern.iter().all(|&byte| byte == 0));
        let change = Change { source: None, target, bytes: range.end - range.start };
        if is_zero && range == (0..4) {
            return self.enqueue_blocking(Urgency::of(target.is_shared()), |state| {
                self.clear_word(state, target)?;
                state.batch.note(target.flow_from(None, 4));
                Ok(())
            });
        }
        if is_zero && can_copy(buffer, &range, BufferUsages::COPY_DST) {
            return self.change_blocking(change, |batch| {
                batch.commands.push(Command::Clear { buffer: buffer.clone(), range });
                Ok(())
            });
        }
        if pattern.len() > MOST_INLINE_BYTES {
            let write = |at| block_on(self.write(target, at, pattern, Patience::Block));
            return range.step_by(pattern.len()).try_for_each(write);
        }
        let (arena, period) = (&self.fixtures()?.arena, pattern.len() as u64);
        blit_pieces(range.clone()).try_for_each(|piece| {
            self.change_blocking(change, |batch| {
                let start = u64::from(batch.put(pattern, 4));
                let phase = (piece.start - range.start) % period;
                let pattern = Pattern { buffer: arena, bytes: start..start + period, phase };
                self.blit(batch, pattern, buffer, piece)
            })
        })
    }

    pub(crate) fn copy(
        &self,
        source: &Allocation,
        from: Range<u64>,
        target: &Allocation,
        to: u64,
    ) -> Result<(), Error> {
        let len = from.end - from.start;
        let change = Change { source: Some(source), target, bytes: len };
        if can_copy(source.buffer(), &from, BufferUsages::COPY_SRC)
            && can_copy(target.buffer(), &(to..to + len), BufferUsages::COPY_DST)
        {
            return self.change_blocking(change, |batch| {
                batch.copy((source.buffer(), from.start), (target.buffer(), to), len);
                Ok(())
            });
        }
        blit_pieces(0..len).try_for_each(|piece| {
            let bytes = from.start + piece.start..from.start + piece.end;
            let pattern = Pattern { buffer: source.buffer(), bytes, phase: 0 };
            self.change_blocking(change, |batch| {
                self.blit(batch, pattern, target.buffer(), to + piece.start..to + piece.end)
            })
        })
    }
}

/// Whether wgpu's own commands can do it.
fn can_copy(buffer: &wgpu::Buffer, range: &Range<u64>, usage: BufferUsages) -> bool {
    (range.start | range.end).is_multiple_of(4) && buffer.usage().contains(usage)
}

fn blit_pieces(range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let end = range.end;
    range.step_by(MOST_BLIT_BYTES as usize).map(move |at| at..end.min(at + MOST_BLIT_BYTES))
}
