//! The file `/tmp/hsperfdata_USER/PID`, by which `jps` and `jcmd` find a VM; and reading the files of other VMs.
//!
//! It is made only once a run has lasted, and not on the program's threads. It has constant strings, and no running
//! counters. Whoever makes one removes those of processes that were killed, as HotSpot does.

use std::ffi::{CStr, OsStr};
use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Handle, KnownMethod, Result, Thread, errors};

use super::{TEMPORARY, attach, flags, user_id};
use crate::bind::{Unused, jdk};
use crate::lang::properties;
use crate::release::common::system::{BUFFER_ADDRESS, BUFFER_CAPACITY};
use crate::release::release;

/// No tool starts faster than this.
pub const DELAY_MILLIS: i32 = 100;
const FOLDER_PREFIX: &str = "hsperfdata_";
/// Readers want whole pages.
const FILE_SIZE: usize = 64 << 10;
const MAX_STRING: usize = 1024;
const PROLOGUE_SIZE: usize = 32;
const ENTRY_HEADER_SIZE: usize = 20;

static WRAP: KnownMethod = KnownMethod::new("java/nio/ByteBuffer", "wrap", "([B)Ljava/nio/ByteBuffer;");

enum State {
    Unpublished,
    Published(PathBuf, Entries),
    Closed,
}

static STATE: Mutex<State> = Mutex::new(State::Unpublished);
/// The addresses and sizes of the files that `attach` has mapped.
static MAPPED: Mutex<Vec<(usize, usize)>> = Mutex::new(Vec::new());

#[derive(Default)]
struct Entries {
    bytes: Vec<u8>,
    count: usize,
}

impl Entries {
    /// Leaves out what does not fit.
    fn add(&mut self, name: &str, value: &[u8]) {
        const SUPPORTED: u8 = 1;
        const STRING_UNITS: u8 = 5;
        const CONSTANT: u8 = 1;
        let value = &value[..value.len().min(MAX_STRING)];
        let (start, data_offset) = (self.bytes.len(), ENTRY_HEADER_SIZE + name.len() + 1);
        let length = (data_offset + value.len() + 1).next_multiple_of(8);
        if PROLOGUE_SIZE + start + length > FILE_SIZE {
            return;
        }
        self.bytes.extend([length, ENTRY_HEADER_SIZE, value.len() + 1].into_iter().flat_map(word));
        self.bytes.extend([b'B', SUPPORTED, STRING_UNITS, CONSTANT]);
        self.bytes.extend([&word(data_offset), name.as_bytes(), &[0], value].concat());
        self.bytes.resize(start + length, 0);
        self.count += 1;
    }

    /// The prologue goes last, since it says how much a reader may look at.
    fn write_to(&self, file: &File) -> io::Result<()> {
        // The magic number, little-endian, version 2.0, and ready.
        let mut prologue = vec![0xca, 0xfe, 0xc0, 0xc0, 1, 2, 0, 1];
        // What is used, what has overflowed, a time stamp of two words, and the entries.
        let words = [PROLOGUE_SIZE + self.bytes.len(), 0, self.count, 0, PROLOGUE_SIZE, self.count];
        prologue.extend(words.into_iter().flat_map(word));
        file.write_all_at(&self.bytes, PROLOGUE_SIZE as u64)?;
        file.write_all_at(&prologue, 0)
    }
}

fn word(number: usize) -> [u8; 4] {
    (number as u32).to_le_bytes()
}

pub fn publish() {
    let (mut state, given) = (STATE.lock(), flags::given());
    let is_wanted = given.is_on("UsePerfData", true) && !given.is_on("PerfDisableSharedMem", false);
    if is_wanted && !jdk().config.is_hosted && matches!(*state, State::Unpublished) {
        let entries = first_entries();
        // The program has not asked for it, so a folder that is full or read-only is no error.
        *state = create(&entries).map_or(State::Closed, |path| State::Published(path, entries));
    }
}

pub(super) fn close() {
    if let State::Published(path, _) = std::mem::replace(&mut *STATE.lock(), State::Closed) {
        let _ = fs::remove_file(path);
    }
}

fn first_entries() -> Entries {
    let (config, mut entries) = (&jdk().config, Entries::default());
    entries.add("sun.rt.javaCommand", config.command().as_bytes());
    entries.add("java.rt.vmArgs", config.vm_arguments.join(OsStr::new(" ")).as_bytes());
    entries.add("java.rt.vmFlags", b"");
    entries.add("sun.rt.jvmCapabilities", format!("{:0<64}", u8::from(attach::is_allowed())).as_bytes());
    for (key, value) in properties::of(config) {
        if key.as_bytes().starts_with(b"java.vm.") || key == "java.home" || key == "java.class.path" {
            entries.add(&format!("java.property.{}", key.display()), value.as_bytes());
        }
    }
    entries
}

fn user_name() -> Option<String> {
    let (mut buffer, mut found) = ([0; 4096], std::ptr::null_mut());
    // SAFETY: zeros are a valid entry. If one is found, its name is a C string in the buffer.
    unsafe {
        let mut entry = std::mem::zeroed();
        libc::getpwuid_r(user_id(), &mut entry, buffer.as_mut_ptr(), buffer.len(), &mut found);
        (!found.is_null()).then(|| CStr::from_ptr(entry.pw_name).to_string_lossy().into_owned())
    }
}

fn create(entries: &Entries) -> io::Result<PathBuf> {
    let user = user_name().unwrap_or_else(|| user_id().to_string());
    let folder = Path::new(TEMPORARY).join(format!("{FOLDER_PREFIX}{user}"));
    let _ = DirBuilder::new().mode(0o755).create(&folder);
    // Anyone can make a folder or a link of that name.
    let found = fs::symlink_metadata(&folder)?;
    if !found.is_dir() || found.uid() != user_id() || found.mode() & 0o022 != 0 {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    remove_stale(&folder)?;
    let path = folder.join(std::process::id().to_string());
    let file = File::options().read(true).write(true).create_new(true).mode(0o600).open(&path)?;
    let fill = || {
        file.try_lock()?;
        file.set_len(FILE_SIZE as u64)?;
        entries.write_to(&file)?;
        // It is never read. It keeps the lock without a descriptor, which a program that counts them would take for a leak.
        map(&file, FILE_SIZE)
    };
    if let Err(error) = fill() {
        let _ = fs::remove_file(&path);
        return Err(error);
    }
    Ok(path)
}

fn remove_stale(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        let Some(pid @ 1..) = entry.file_name().to_str().and_then(|name| name.parse::<i32>().ok()) else { continue };
        // SAFETY: the signal zero is not sent: it only asks whether the process exists.
        let is_gone =
            unsafe { libc::kill(pid, 0) } != 0 && io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH);
        // A VM in another container may share the folder, and then only its lock shows that it lives.
        if (is_gone || pid as u32 == std::process::id())
            && open(&entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            let _ = fs::remove_file(entry.path());
            if is_gone {
                attach::remove_socket_of(pid as u32);
            }
        }
    }
    Ok(())
}

fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

fn map(file: &File, size: usize) -> io::Result<usize> {
    // SAFETY: a new mapping, wherever the system likes.
    let address =
        unsafe { libc::mmap(std::ptr::null_mut(), size, libc::PROT_READ, libc::MAP_SHARED, file.as_raw_fd(), 0) };
    if address == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(address as usize) }
}

/// The JDK asks this before it lists the VMs, among which it expects its own.
pub fn temporary_directory(t: &mut Thread) -> Result<Handle> {
    t.stopped(publish);
    t.new_string(TEMPORARY)
}

/// `Perf.createByteArray`, by which the JMX agent shows its address.
pub fn new_string(t: &mut Thread, _: Unused, name: Handle, _: i32, _: i32, value: Handle, size: i32) -> Result<Handle> {
    let name = name.non_null(t)?.obj(t).string_lossy();
    let mut bytes = value.non_null(t)?.obj(t).elements::<u8>().to_vec();
    bytes.resize(size.max(0) as usize, 0);
    t.stopped(|| {
        publish();
        if let State::Published(path, entries) = &mut *STATE.lock() {
            entries.add(&name, bytes.strip_suffix(&[0]).unwrap_or(&bytes));
            let _ = File::options().write(true).open(path).and_then(|file| entries.write_to(&file));
        }
    });
    let array = t.new_primitive_array(Kind::Byte, &bytes)?;
    Ok(WRAP.call(t, &[array.into()])?.handle())
}

/// Maps the file of a process. Zero stands for this one.
pub fn attach(t: &mut Thread, _: Unused, pid: i32) -> Result<Handle> {
    let name = if pid == 0 { std::process::id().to_string() } else { pid.to_string() };
    let found = t.stopped(|| {
        publish();
        // A process in a container has another `/tmp`, and another id there.
        let status = fs::read_to_string(format!("/proc/{name}/status")).unwrap_or_default();
        let inner =
            status.lines().find(|line| line.starts_with("NSpid:")).and_then(|line| line.split('\t').next_back());
        let file = inner.and_then(|inner| find_file(&format!("/proc/{name}/root{TEMPORARY}"), inner));
        let file = file.or_else(|| find_file(TEMPORARY, &name).filter(|_| !status.is_empty()))?;
        let size = file.metadata().ok()?.len().min(i32::MAX as u64) as usize;
        Some((map(&file, size).ok()?, size))
    });
    let (address, size) = found.ok_or_else(|| t.throw(errors::ILLEGAL_ARGUMENT, "Process not found"))?;
    MAPPED.lock().push((address, size));
    (release().new_direct_buffer)(t, address as i64, size as i64)
}

/// JDK 17's. The file is only for reading, whatever the mode.
pub fn attach_as(t: &mut Thread, this: Unused, _user: Unused, pid: i32, mode: i32) -> Result<Handle> {
    if mode != 0 { Err(t.throw(errors::ILLEGAL_ARGUMENT, "Unsupported access mode")) } else { attach(t, this, pid) }
}

fn find_file(temporary: &str, name: &str) -> Option<File> {
    let folders = fs::read_dir(temporary).ok()?.flatten();
    let folders = folders.filter(|folder| folder.file_name().as_bytes().starts_with(FOLDER_PREFIX.as_bytes()));
    let files = folders.filter_map(|folder| open(&folder.path().join(name)).ok());
    files.max_by_key(|file| file.metadata().map_or(0, |found| found.ctime()))
}

pub fn detach(t: &mut Thread, _: Unused, buffer: Handle) -> Result<()> {
    let buffer = buffer.non_null(t)?;
    let extent = (BUFFER_ADDRESS.get(t, buffer) as usize, BUFFER_CAPACITY.get(t, buffer) as usize);
    if MAPPED.lock().extract_if(.., |mapped| *mapped == extent).next().is_some() {
        // SAFETY: `attach` has mapped it, and the JDK calls this once nothing refers to the buffer that it gave out.
        unsafe { libc::munmap(extent.0 as *mut _, extent.1) };
    }
    Ok(())
}
