    // Switching between a carrier and a continuation. This is a part of `stubs.rs`; the Rust is in `continuation/switch.rs`.
    //
    // The Rust functions of the mount frame return a value in rax, and the label to go on at in rdx.

    // `Continuation.enterSpecial`, which makes the mount frame.
    grimsey_stub grimsey_run
        push rbp
        mov rbp, rsp
        grimsey_push_saved
        lea rsp, [rbp - {mount_frame_size}]
        mov r8d, ecx
        mov ecx, edx
        mov edx, esi
        mov rsi, rbp
        mov rdi, r15
        call {mount}
        jmp rdx

    // Calls the method whose id is in eax.
    grimsey_stub grimsey_start
        mov edi, eax
        grimsey_load_arguments
        call [rdi]
    // Where the outermost frame that is on the stack returns to. More may be frozen.
    grimsey_label grimsey_barrier
        mov rdi, r15
        mov rsi, rbp
        mov rdx, rax
        call {returned}
        jmp rdx

    // The same for an exception, which is pending.
    grimsey_stub grimsey_barrier_throw
        mov rdi, r15
        mov rsi, rbp
        call {threw}
        jmp rdx

    // The first two words of the buffer say where some frozen frames are, and how many bytes they have. Puts them on the
    // stack, and returns rax to the innermost or, if the third word is set, throws in it.
    grimsey_stub grimsey_thaw
        lea rcx, [rip + grimsey_barrier]
        push rcx
        push rbp
        mov rdx, rsp
        mov rsi, [r15 + {arguments}]
        mov rcx, [r15 + {arguments} + 8]
        sub rsp, rcx
    2:  movups xmm0, [rsi + rcx - 16]
        movaps [rsp + rcx - 16], xmm0
        sub rcx, 16
        jnz 2b
        // A frozen link is the distance to the next.
        mov rcx, rsp
    2:  mov rdi, [rcx]
        add rdi, rcx
        mov [rcx], rdi
        mov rcx, rdi
        cmp rcx, rdx
        jb 2b
        jmp 3f

    // Takes the mount frame down, and returns or, if the third word of the buffer is set, throws.
    grimsey_stub grimsey_leave
        lea rsp, [rbp - {saved_size}]
        .irp register, r14, r13, r12, rbx
            pop \register
        .endr
    3:  pop rbp
        cmp qword ptr [r15 + {arguments} + 16], 0
        jne 2f
        ret
    2:  grimsey_call_for_caller {rethrow}
        ud2

    // Called where a virtual thread must wait for a monitor. It returns once the thread has it.
    grimsey_stub grimsey_block
        lea rax, [rip + {block}]
        jmp 2f
    // `Continuation.doYield`. Its frame has only the registers that the caller expects to be kept.
    grimsey_stub grimsey_yield
        lea rax, [rip + {give_way}]
    2:  push rbp
        mov rbp, rsp
        grimsey_push_saved
        mov rdi, r15
        mov rsi, rbp
        call rax
        test rdx, rdx
        jnz grimsey_resume
    // Where such a frame goes on.
    grimsey_label grimsey_restore
        .irp register, r14, r13, r12, rbx, rbp
            pop \register
        .endr
        ret

