; What compilers before Java 1.4.2 made of finally blocks: jsr and ret, and no stack maps.
.class public Subroutines
.super java/lang/Object

.field static cleanups I

; Returns 100 / n, or -1 if that throws. The subroutine runs on both paths, with local 1 an int on one
; and an exception on the other, and calls a second subroutine that allocates.
.method static divide(I)I
    .limit stack 3
    .limit locals 4
    .catch java/lang/ArithmeticException from Try to Done using Failed
Try:
    bipush 100
    iload_0
    idiv
    istore_1
Done:
    jsr Finally
    iload_1
    ireturn
Failed:
    astore_1
    jsr Finally
    aload_1
    instanceof java/lang/ArithmeticException
    ineg
    ireturn
Finally:
    astore_2
    jsr Count
    jsr Count
    ret 2
Count:
    astore_3
    iconst_1
    newarray int
    arraylength
    getstatic Subroutines/cleanups I
    iadd
    putstatic Subroutines/cleanups I
    ret 3
.end method

.method public static main([Ljava/lang/String;)V
    .limit stack 3
    .limit locals 3
    iconst_0
    istore_1
    iconst_0
    istore_2
Loop:
    iload_2
    iload_1
    iconst_3
    irem
    invokestatic Subroutines/divide(I)I
    iadd
    istore_2
    iinc 1 1
    iload_1
    sipush 3000
    if_icmplt Loop
    iload_2
    jsr Print
    getstatic Subroutines/cleanups I
    jsr Print
    return
; Takes its argument on the operand stack, under the return address.
Print:
    astore_1
    getstatic java/lang/System/out Ljava/io/PrintStream;
    swap
    invokevirtual java/io/PrintStream/println(I)V
    ret 1
.end method
