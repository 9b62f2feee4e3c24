//! Changing a file in place, without getting in the way of another program's save.
//!
//! On Linux a write lease is granted only while nobody else has the file open, and then makes anyone
//! who opens it wait. A read lease is granted while nobody has it open for writing, which tells an
//! editor from `tail -f`. Without a lease, a file is left alone until it has been quiet for a moment.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use wikic_compiler::text::common_prefix;

use super::files::{checkpoint, is_absent};
use super::texts::PADDING;
use crate::disk::is_regular;
use crate::sharing::patiently;

/// How long a write waits for other programs. It holds the workspace's lock meanwhile.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);
/// How often in a row mere readers, such as other servers, may be in the way of a lease before the
/// write does without one.
const TRIES_AGAINST_READERS: usize = 40;
const QUIET: Duration = Duration::from_millis(25);
/// An empty file is most likely one that a save has just truncated.
const QUIET_IF_EMPTY: Duration = Duration::from_millis(1900);
const PAUSE: Duration = Duration::from_micros(500);

/// A file that is open for writing, with what it holds.
pub(super) struct OpenFile {
    pub bytes: Vec<u8>,
    file: File,
    place: PathBuf,
    /// From before the bytes were read.
    metadata: Metadata,
    has_lease: bool,
}

enum Writers {
    None,
    Some,
    Unknown,
}

/// False if another program is still writing to the file at the deadline.
pub(super) fn await_writers(place: &Path, deadline: Instant) -> bool {
    loop {
        let is_idle = match writers(place) {
            Writers::None => true,
            Writers::Some => false,
            Writers::Unknown => is_quiet(place),
        };
        if is_idle || Instant::now() >= deadline {
            return is_idle;
        }
        sleep(PAUSE);
    }
}

/// Whether another program is known to have the file open for writing.
pub(super) fn has_writer(place: &Path) -> bool {
    matches!(writers(place), Writers::Some)
}

impl OpenFile {
    /// Waits until no other program is writing, and fails with `ResourceBusy` at the deadline.
    /// `None` if no regular file is there.
    pub fn open(place: &Path, deadline: Instant) -> io::Result<Option<OpenFile>> {
        let mut tries = 0;
        while tries < TRIES_AGAINST_READERS {
            let Some(file) = open_for_writing(place)? else { return Ok(None) };
            let lease = lease::exclusive(&file);
            if lease == Some(true) {
                return OpenFile::read(file, place, true).map(Some);
            }
            // Our own descriptor would count as a writer.
            drop(file);
            tries = if has_writer(place) { 0 } else { tries + 1 };
            if !await_writers(place, deadline) {
                return Err(ErrorKind::ResourceBusy.into());
            }
            if lease.is_none() {
                break;
            }
            sleep(PAUSE);
        }
        OpenFile::open_at_once(place)
    }

    /// Whoever else has it open.
    pub fn open_at_once(place: &Path) -> io::Result<Option<OpenFile>> {
        let Some(file) = open_for_writing(place)? else { return Ok(None) };
        let has_lease = lease::exclusive(&file) == Some(true);
        OpenFile::read(file, place, has_lease).map(Some)
    }

    fn read(file: File, place: &Path, has_lease: bool) -> io::Result<OpenFile> {
        let metadata = file.metadata()?;
        let mut open =
            OpenFile { bytes: Vec::new(), file, place: place.into(), metadata, has_lease };
        open.file.read_to_end(&mut open.bytes)?;
        Ok(open)
    }

    /// Whether a hard link, as in a backup, shares the file's contents.
    pub fn has_other_names(&self) -> bool {
        #[cfg(unix)]
        return std::os::unix::fs::MetadataExt::nlink(&self.metadata) > 1;
        #[cfg(windows)]
        winapi_util::file::information(&self.file).is_ok_and(|it| it.number_of_links() > 1)
    }

    /// False if another program changed the file since it was read. An error leaves the old text.
    pub fn overwrite(mut self, text: &[u8]) -> io::Result<bool> {
        let old = std::mem::take(&mut self.bytes);
        let start = common_prefix(&old, text);
        // One write covers all of the old text, so that no end of it is left if the process dies.
        let mut changed = text[start..].to_vec();
        changed.resize(old.len().max(text.len()) - start, PADDING);
        self.file.seek(SeekFrom::Start(start as u64))?;
        let mut write = || {
            if !self.has_lease && !self.claim(old.len(), text.len())? {
                return Ok(false);
            }
            self.file.write_all(&changed)?;
            if text.len() < old.len() {
                checkpoint()?;
                patiently(|| self.cut(old.len(), text.len()))?;
            }
            Ok(true)
        };
        write().inspect_err(|_| {
            // The old text needs no new space. If even this fails, the journal has it.
            let _ = self.file.seek(SeekFrom::Start(start as u64));
            let _ = self.file.write_all(&old[start..]);
            let _ = self.file.set_len(old.len() as u64);
            let _ = self.metadata.modified().map(|time| self.file.set_modified(time));
        })
    }

    /// Looks at the file a last time. More room is taken by appending, which the system orders with
    /// other programs' appends, so that none of their lines can be overwritten.
    fn claim(&self, old_length: usize, new_length: usize) -> io::Result<bool> {
        let room = vec![PADDING; new_length.saturating_sub(old_length)];
        let mut end = match patiently(|| File::options().append(true).open(&self.place)) {
            Err(error) if is_absent(&error) => return Ok(false),
            other => other?,
        };
        let stamp = |it: &Metadata| (it.len(), it.modified().ok(), identity(it));
        if stamp(&end.metadata()?) != stamp(&self.metadata) {
            return Ok(false);
        }
        if room.is_empty() {
            return Ok(true);
        }
        end.write_all(&room)?;
        Ok(end.stream_position()? == new_length as u64)
    }

    /// The padding stays if another program has appended to it.
    fn cut(&self, old_length: usize, new_length: usize) -> io::Result<()> {
        if self.file.metadata()?.len() != old_length as u64 {
            return Ok(());
        }
        self.file.set_len(new_length as u64)
    }
}

impl Drop for OpenFile {
    /// Closing is not enough: a child process that is just starting shares the descriptor.
    fn drop(&mut self) {
        if self.has_lease {
            lease::release(&self.file);
        }
    }
}

fn open_for_writing(place: &Path) -> io::Result<Option<File>> {
    open(place, File::options().read(true).write(true))
}

fn open(place: &Path, options: &mut std::fs::OpenOptions) -> io::Result<Option<File>> {
    if !is_regular(place) {
        return Ok(None);
    }
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(options, libc::O_NOFOLLOW);
    match patiently(|| options.open(place)) {
        Err(error) if is_absent(&error) => Ok(None),
        other => other.map(Some),
    }
}

fn writers(place: &Path) -> Writers {
    let Ok(Some(file)) = open(place, File::options().read(true)) else { return Writers::None };
    match lease::shared(&file) {
        Some(true) => {
            lease::release(&file);
            Writers::None
        }
        Some(false) => Writers::Some,
        None => Writers::Unknown,
    }
}

fn is_quiet(place: &Path) -> bool {
    let Ok(metadata) = place.metadata() else { return true };
    let wanted = if metadata.len() == 0 { QUIET_IF_EMPTY } else { QUIET };
    // A time in the future is that of a file server's clock, and says nothing.
    metadata.modified().ok().and_then(|it| it.elapsed().ok()).is_none_or(|age| age >= wanted)
}

#[cfg(unix)]
fn identity(metadata: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(metadata)
}

#[cfg(not(unix))]
fn identity(metadata: &Metadata) -> Option<std::time::SystemTime> {
    metadata.created().ok()
}

/// Each gives whether the lease was granted, or `None` where there are none to be had.
#[cfg(target_os = "linux")]
mod lease {
    use std::fs::File;

    use crate::system::set_lease;

    /// NFS and SMB also refuse a lease when their server has delegated nothing.
    const REMOTE: [u32; 4] = [0x6969, 0x517b, 0xff53_4d42, 0xfe53_4d42];

    pub fn exclusive(file: &File) -> Option<bool> {
        take(file, libc::F_WRLCK)
    }

    pub fn shared(file: &File) -> Option<bool> {
        take(file, libc::F_RDLCK)
    }

    pub fn release(file: &File) {
        let _ = set_lease(file, libc::F_UNLCK);
    }

    fn take(file: &File, kind: std::ffi::c_int) -> Option<bool> {
        let is_remote =
            || rustix::fs::fstatfs(file).is_ok_and(|it| REMOTE.contains(&(it.f_type as u32)));
        match set_lease(file, kind) {
            Ok(()) => Some(true),
            Err(error) if error.kind() == std::io::ErrorKind::WouldBlock && !is_remote() => {
                Some(false)
            }
            Err(_) => None,
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod lease {
    use std::fs::File;

    pub fn exclusive(_: &File) -> Option<bool> {
        None
    }

    pub fn shared(_: &File) -> Option<bool> {
        None
    }

    pub fn release(_: &File) {}
}
