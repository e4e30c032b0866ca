//! Stubs that lock and unlock for optimised code, where that needs no waiting and no waking. They keep all registers,
//! and pass every other case on to the service in Rust.

use std::arch::global_asm;
use std::mem::offset_of;

use crate::thread::lock_word::{ENTRIES, INFLATED, ONE_ENTRY};
use crate::thread::monitor::Monitor;
use crate::thread::monitor_table::BLOCKS;
use crate::{ThreadState, layout};

global_asm!(
    r"
    // Falls through with the monitor in rcx and the thread's lock id in edx, or goes to 4 with the object in rcx.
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
        sub eax, {inflated}
        test al, {inflated}
        jnz 4f
        shr eax, 2
        bsr edx, eax
        imul rax, rax, {monitor_size}
        lea rcx, [rip + {blocks}]
        mov rcx, [rcx + rdx * 8]
        add rcx, rax
        mov edx, [r15 + {lock_id}]
    .endm

    // Falls through if the word is this thread's thin lock, with that in eax and its count of entries in edx.
    .macro grimsey_check_thin
        add eax, {inflated}
        mov edx, [r15 + {lock_id}]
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
        // A plain read would fetch the line from another core twice.
        prefetchw [rcx]
        cmp [rcx + {owner}], edx
        je 5f
        xor eax, eax
        lock cmpxchg [rcx + {owner}], edx
        jne 3f
        grimsey_monitor_exits 1
    5:  inc dword ptr [rcx + {entries}]
        jmp 2b
    4:  grimsey_check_thin
        cmp edx, {entries_mask}
        je 3f
        add eax, {one_entry}
        mov [rcx * 8 + {lock_word}], eax
        grimsey_monitor_exits 1

    // The request, which is not zero, stays in the buffer as the result.
    grimsey_find_monitor grimsey_preserving_unlock
        cmp [rcx + {owner}], edx
        jne 3f
        cmp dword ptr [rcx + {entries}], 0
        jne 5f
        cmp byte ptr [rcx + {owes_wakes}], 0
        jne 3f
        mov dword ptr [rcx + {owner}], 0
        cmp dword ptr [rcx + {contended}], 0
        jne 6f
        grimsey_monitor_exits -1
    5:  dec dword ptr [rcx + {entries}]
        jmp 2b
        // Takes it back, for the service to release. Another thread that has it now will see the mark itself.
    6:  xor eax, eax
        lock cmpxchg [rcx + {owner}], edx
        je 3b
        jmp 2b
    4:  grimsey_check_thin
        test edx, edx
        jz 3f
        sub eax, {one_entry}
        mov [rcx * 8 + {lock_word}], eax
        grimsey_monitor_exits -1
    ",
    arguments = const offset_of!(ThreadState, arguments),
    lock_id = const offset_of!(ThreadState, lock_id),
    locks_held = const offset_of!(ThreadState, locks_held),
    lock_word = const layout::LOCK,
    inflated = const INFLATED,
    entries_mask = const ENTRIES,
    one_entry = const ONE_ENTRY,
    blocks = sym BLOCKS,
    monitor_size = const size_of::<Monitor>(),
    owner = const offset_of!(Monitor, owner),
    entries = const offset_of!(Monitor, entries),
    owes_wakes = const offset_of!(Monitor, owes_wakes),
    contended = const offset_of!(Monitor, contended),
);
