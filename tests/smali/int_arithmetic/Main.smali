# Every instruction on ints, in each of its forms.
.class public LMain;
.super Ljava/lang/Object;

.method public static main([Ljava/lang/String;)V
    .locals 2
    const v0, 7
    const v1, 3
    invoke-static {v0, v1}, LMain;->binary(II)V
    const-string v0, "binary 7 3"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -7
    const v1, 3
    invoke-static {v0, v1}, LMain;->binary(II)V
    const-string v0, "binary -7 3"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 7
    const v1, -3
    invoke-static {v0, v1}, LMain;->binary(II)V
    const-string v0, "binary 7 -3"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -2147483648
    const v1, -1
    invoke-static {v0, v1}, LMain;->binary(II)V
    const-string v0, "binary -2147483648 -1"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 2147483647
    const v1, 2147483647
    invoke-static {v0, v1}, LMain;->binary(II)V
    const-string v0, "binary 2147483647 2147483647"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -123456789
    const v1, 33
    invoke-static {v0, v1}, LMain;->binary(II)V
    const-string v0, "binary -123456789 33"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 1000003
    invoke-static {v0}, LMain;->literal(I)V
    const-string v0, "literal 1000003"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -7
    invoke-static {v0}, LMain;->literal(I)V
    const-string v0, "literal -7"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -2147483648
    invoke-static {v0}, LMain;->literal(I)V
    const-string v0, "literal -2147483648"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -77
    invoke-static {v0}, LMain;->folded(I)V
    const-string v0, "folded -77"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 2147483647
    invoke-static {v0}, LMain;->folded(I)V
    const-string v0, "folded 2147483647"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 0
    invoke-static {v0}, LMain;->unary(I)V
    const-string v0, "unary 0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 128
    invoke-static {v0}, LMain;->unary(I)V
    const-string v0, "unary 128"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -32769
    invoke-static {v0}, LMain;->unary(I)V
    const-string v0, "unary -32769"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -2147483648
    invoke-static {v0}, LMain;->unary(I)V
    const-string v0, "unary -2147483648"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 16777217
    invoke-static {v0}, LMain;->unary(I)V
    const-string v0, "unary 16777217"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 5
    const v1, 0
    invoke-static {v0, v1}, LMain;->byZero(II)V
    const-string v0, "byZero 5 0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    return-void
.end method

.method static binary(II)V
    .locals 1
    add-int v0, p0, p1
    invoke-static {v0}, LOut;->add(I)V
    sub-int v0, p0, p1
    invoke-static {v0}, LOut;->add(I)V
    mul-int v0, p0, p1
    invoke-static {v0}, LOut;->add(I)V
    div-int v0, p0, p1
    invoke-static {v0}, LOut;->add(I)V
    rem-int v0, p0, p1
    invoke-static {v0}, LOut;->add(I)V
    and-int v0, p0, p1
    invoke-static {v0}, LOut;->add(I)V
    or-int v0, p0, p1
    invoke-static {v0}, LOut;->add(I)V
    xor-int v0, p0, p1
    invoke-static {v0}, LOut;->add(I)V
    shl-int v0, p0, p1
    invoke-static {v0}, LOut;->add(I)V
    shr-int v0, p0, p1
    invoke-static {v0}, LOut;->add(I)V
    ushr-int v0, p0, p1
    invoke-static {v0}, LOut;->add(I)V

    move v0, p0
    add-int/2addr v0, p1
    invoke-static {v0}, LOut;->add(I)V
    move v0, p0
    sub-int/2addr v0, p1
    invoke-static {v0}, LOut;->add(I)V
    move v0, p0
    mul-int/2addr v0, p1
    invoke-static {v0}, LOut;->add(I)V
    move v0, p0
    div-int/2addr v0, p1
    invoke-static {v0}, LOut;->add(I)V
    move v0, p0
    rem-int/2addr v0, p1
    invoke-static {v0}, LOut;->add(I)V
    move v0, p0
    and-int/2addr v0, p1
    invoke-static {v0}, LOut;->add(I)V
    move v0, p0
    or-int/2addr v0, p1
    invoke-static {v0}, LOut;->add(I)V
    move v0, p0
    xor-int/2addr v0, p1
    invoke-static {v0}, LOut;->add(I)V
    move v0, p0
    shl-int/2addr v0, p1
    invoke-static {v0}, LOut;->add(I)V
    move v0, p0
    shr-int/2addr v0, p1
    invoke-static {v0}, LOut;->add(I)V
    move v0, p0
    ushr-int/2addr v0, p1
    invoke-static {v0}, LOut;->add(I)V
    return-void
.end method

.method static literal(I)V
    .locals 1
    add-int/lit16 v0, p0, -32768
    invoke-static {v0}, LOut;->add(I)V
    rsub-int v0, p0, 32767
    invoke-static {v0}, LOut;->add(I)V
    mul-int/lit16 v0, p0, -300
    invoke-static {v0}, LOut;->add(I)V
    div-int/lit16 v0, p0, -1
    invoke-static {v0}, LOut;->add(I)V
    rem-int/lit16 v0, p0, 1000
    invoke-static {v0}, LOut;->add(I)V
    and-int/lit16 v0, p0, -256
    invoke-static {v0}, LOut;->add(I)V
    or-int/lit16 v0, p0, 4660
    invoke-static {v0}, LOut;->add(I)V
    xor-int/lit16 v0, p0, -21846
    invoke-static {v0}, LOut;->add(I)V

    add-int/lit8 v0, p0, -128
    invoke-static {v0}, LOut;->add(I)V
    rsub-int/lit8 v0, p0, 127
    invoke-static {v0}, LOut;->add(I)V
    mul-int/lit8 v0, p0, -3
    invoke-static {v0}, LOut;->add(I)V
    div-int/lit8 v0, p0, 8
    invoke-static {v0}, LOut;->add(I)V
    rem-int/lit8 v0, p0, -1
    invoke-static {v0}, LOut;->add(I)V
    and-int/lit8 v0, p0, -16
    invoke-static {v0}, LOut;->add(I)V
    or-int/lit8 v0, p0, 85
    invoke-static {v0}, LOut;->add(I)V
    xor-int/lit8 v0, p0, -1
    invoke-static {v0}, LOut;->add(I)V
    shl-int/lit8 v0, p0, 33
    invoke-static {v0}, LOut;->add(I)V
    shr-int/lit8 v0, p0, -1
    invoke-static {v0}, LOut;->add(I)V
    ushr-int/lit8 v0, p0, 28
    invoke-static {v0}, LOut;->add(I)V
    rem-int/lit8 v0, p0, 8
    invoke-static {v0}, LOut;->add(I)V
    div-int/lit8 v0, p0, -7
    invoke-static {v0}, LOut;->add(I)V
    return-void
.end method

# A constant on either side, which lowering may turn into an immediate.
.method static folded(I)V
    .locals 2
    const v1, 100003
    add-int v0, p0, v1
    invoke-static {v0}, LOut;->add(I)V
    add-int v0, v1, p0
    invoke-static {v0}, LOut;->add(I)V
    sub-int v0, p0, v1
    invoke-static {v0}, LOut;->add(I)V
    sub-int v0, v1, p0
    invoke-static {v0}, LOut;->add(I)V
    mul-int v0, p0, v1
    invoke-static {v0}, LOut;->add(I)V
    mul-int v0, v1, p0
    invoke-static {v0}, LOut;->add(I)V
    div-int v0, p0, v1
    invoke-static {v0}, LOut;->add(I)V
    div-int v0, v1, p0
    invoke-static {v0}, LOut;->add(I)V
    rem-int v0, p0, v1
    invoke-static {v0}, LOut;->add(I)V
    rem-int v0, v1, p0
    invoke-static {v0}, LOut;->add(I)V
    and-int v0, p0, v1
    invoke-static {v0}, LOut;->add(I)V
    and-int v0, v1, p0
    invoke-static {v0}, LOut;->add(I)V
    or-int v0, p0, v1
    invoke-static {v0}, LOut;->add(I)V
    or-int v0, v1, p0
    invoke-static {v0}, LOut;->add(I)V
    xor-int v0, p0, v1
    invoke-static {v0}, LOut;->add(I)V
    xor-int v0, v1, p0
    invoke-static {v0}, LOut;->add(I)V
    shl-int v0, p0, v1
    invoke-static {v0}, LOut;->add(I)V
    shl-int v0, v1, p0
    invoke-static {v0}, LOut;->add(I)V
    shr-int v0, p0, v1
    invoke-static {v0}, LOut;->add(I)V
    shr-int v0, v1, p0
    invoke-static {v0}, LOut;->add(I)V
    ushr-int v0, p0, v1
    invoke-static {v0}, LOut;->add(I)V
    ushr-int v0, v1, p0
    invoke-static {v0}, LOut;->add(I)V
    return-void
.end method

.method static unary(I)V
    .locals 2
    neg-int v0, p0
    invoke-static {v0}, LOut;->add(I)V
    not-int v0, p0
    invoke-static {v0}, LOut;->add(I)V
    int-to-byte v0, p0
    invoke-static {v0}, LOut;->add(I)V
    int-to-char v0, p0
    invoke-static {v0}, LOut;->add(I)V
    int-to-short v0, p0
    invoke-static {v0}, LOut;->add(I)V
    int-to-long v0, p0
    invoke-static {v0, v1}, LOut;->add(J)V
    int-to-float v0, p0
    invoke-static {v0}, LOut;->add(F)V
    int-to-double v0, p0
    invoke-static {v0, v1}, LOut;->add(D)V
    int-to-byte v0, p0
    not-int v0, v0
    invoke-static {v0}, LOut;->add(I)V
    return-void
.end method

# Each throws, though nothing reads its result.
.method static byZero(II)V
    .locals 1
    :try1
    div-int v0, p0, p1
    :end1
    .catchall {:try1 .. :end1} :catch1
    goto :next1
    :catch1
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next1

    :try2
    rem-int/2addr p0, p1
    :end2
    .catchall {:try2 .. :end2} :catch2
    goto :next2
    :catch2
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next2

    :try3
    div-int/lit16 v0, p0, 0
    :end3
    .catchall {:try3 .. :end3} :catch3
    goto :next3
    :catch3
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next3

    :try4
    rem-int/lit8 v0, p0, 0
    :end4
    .catchall {:try4 .. :end4} :catch4
    goto :next4
    :catch4
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next4

    :try5
    const/4 v0, 0
    div-int v0, p0, v0
    :end5
    .catchall {:try5 .. :end5} :catch5
    goto :next5
    :catch5
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next5
    invoke-static {p0}, LOut;->add(I)V
    return-void
.end method
