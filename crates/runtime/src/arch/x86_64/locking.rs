//! Stubs that lock and unlock for optimised code, where that needs no waiting and no waking. They keep all registers,
//! and pass every other case on to the service in Rust.

use std::arch::global_asm;
use std::mem::offset_of;

use crate::thread::lock_word::{ENTRIES, INFLATED, ONE_ENTRY};
use crate::thread::monitor::{CONTENDED, Monitor};
use crate::thread::monitor_table::{NEAR, NEAR_MONITORS};
use crate::{ThreadState, layout};

global_asm!(
    r"
    // Puts the thread's lock id in edx. Falls through with the monitor in rcx, or goes to 4 with the object there and
    // its lock word in eax.
    .macro grimsey_find_monitor name
        .p2align 4
        .globl \name
        .hidden \name
        .type \name, @function
    \name:
        push rax
        push rcx
        push rdx
        mov ecx, [r15 + {arguments} + 8]
        mov eax, [rcx * 8 + {lock_word}]
        mov edx, [r15 + {lock_id}]
        sub eax, {inflated}
        ror eax, 2
        cmp eax, {near}
        jae 4f
        imul eax, eax, {monitor_size}
        lea rcx, [rip + {monitors}]
        add rcx, rax
    .endm

    // Falls through if the word eax is this thread's thin lock, with the word's count of entries in edx.
    .macro grimsey_check_thin
        rol eax, 2
        add eax, {inflated}
        xor edx, eax
        test edx, ~{entries_mask}
        jnz 3f
    .endm

    .macro grimsey_monitor_exits change
    2:  add dword ptr [r15 + {locks_held}], \change
        pop rdx
        pop rcx
        pop rax
        ret
    3:  pop rdx
        pop rcx
        pop rax
        jmp grimsey_preserving_service
    .endm

    .text
    grimsey_find_monitor grimsey_preserving_lock
        // Reading first would fetch the line from another core twice.
        xor eax, eax
        lock cmpxchg [rcx + {owner}], edx
        jne 5f
        grimsey_monitor_exits 1
    5:  and eax, ~{contended}
        cmp eax, edx
        jne 3b
        inc dword ptr [rcx + {entries}]
        jmp 2b
    4:  grimsey_check_thin
        cmp edx, {entries_mask}
        je 3f
        lea edx, [rax + {one_entry}]
        lock cmpxchg [rcx * 8 + {lock_word}], edx
        jne 3f
        grimsey_monitor_exits 1

    // The request, which is not zero, stays in the buffer as the result.
    grimsey_find_monitor grimsey_preserving_unlock
        mov eax, [rcx + {owner}]
        and eax, ~{contended}
        cmp eax, edx
        jne 3f
        cmp dword ptr [rcx + {entries}], 0
        jne 5f
        cmp byte ptr [rcx + {owes_wakes}], 0
        jne 3f
        xor edx, edx
        lock cmpxchg [rcx + {owner}], edx
        jne 3f
        grimsey_monitor_exits -1
    5:  dec dword ptr [rcx + {entries}]
        jmp 2b
    4:  grimsey_check_thin
        test edx, edx
        jz 3f
        lea edx, [rax - {one_entry}]
        lock cmpxchg [rcx * 8 + {lock_word}], edx
        jne 3f
        grimsey_monitor_exits -1
    ",
    arguments = const offset_of!(ThreadState, arguments),
    lock_id = const offset_of!(ThreadState, lock_id),
    locks_held = const offset_of!(ThreadState, locks_held),
    lock_word = const layout::LOCK,
    inflated = const INFLATED,
    entries_mask = const ENTRIES,
    one_entry = const ONE_ENTRY,
    near = const NEAR,
    monitors = sym NEAR_MONITORS,
    monitor_size = const size_of::<Monitor>(),
    owner = const offset_of!(Monitor, owner),
    entries = const offset_of!(Monitor, entries),
    owes_wakes = const offset_of!(Monitor, owes_wakes),
    contended = const CONTENDED,
);
