# Every instruction on longs, in each of its forms.
.class public LMain;
.super Ljava/lang/Object;

.method public static main([Ljava/lang/String;)V
    .locals 4
    const-wide v0, 7L
    const-wide v2, 3L
    invoke-static {v0, v1, v2, v3}, LMain;->binary(JJ)V
    const-string v0, "binary 7 3"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, -7L
    const-wide v2, 3L
    invoke-static {v0, v1, v2, v3}, LMain;->binary(JJ)V
    const-string v0, "binary -7 3"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, -9223372036854775808L
    const-wide v2, -1L
    invoke-static {v0, v1, v2, v3}, LMain;->binary(JJ)V
    const-string v0, "binary -9223372036854775808 -1"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, 9223372036854775807L
    const-wide v2, 9223372036854775807L
    invoke-static {v0, v1, v2, v3}, LMain;->binary(JJ)V
    const-string v0, "binary 9223372036854775807 9223372036854775807"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, -81985529216486895L
    const-wide v2, 4294967361L
    invoke-static {v0, v1, v2, v3}, LMain;->binary(JJ)V
    const-string v0, "binary -81985529216486895 4294967361"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, 4294967296L
    const-wide v2, 32L
    invoke-static {v0, v1, v2, v3}, LMain;->binary(JJ)V
    const-string v0, "binary 4294967296 32"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, -81985529216486895L
    invoke-static {v0, v1}, LMain;->folded(J)V
    const-string v0, "folded -81985529216486895"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, -9223372036854775808L
    invoke-static {v0, v1}, LMain;->folded(J)V
    const-string v0, "folded -9223372036854775808"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, 0L
    invoke-static {v0, v1}, LMain;->unary(J)V
    const-string v0, "unary 0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, 6442450944L
    invoke-static {v0, v1}, LMain;->unary(J)V
    const-string v0, "unary 6442450944"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, -9223372036854775808L
    invoke-static {v0, v1}, LMain;->unary(J)V
    const-string v0, "unary -9223372036854775808"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, 9007199791611905L
    invoke-static {v0, v1}, LMain;->unary(J)V
    const-string v0, "unary 9007199791611905"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, 5L
    const-wide v2, 0L
    invoke-static {v0, v1, v2, v3}, LMain;->byZero(JJ)V
    const-string v0, "byZero 5 0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    return-void
.end method

.method static binary(JJ)V
    .locals 3
    long-to-int v2, p2
    add-long v0, p0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    sub-long v0, p0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    mul-long v0, p0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    div-long v0, p0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    rem-long v0, p0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    and-long v0, p0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    or-long v0, p0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    xor-long v0, p0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    shl-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    shr-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    ushr-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V

    move-wide v0, p0
    add-long/2addr v0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    move-wide v0, p0
    sub-long/2addr v0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    move-wide v0, p0
    mul-long/2addr v0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    move-wide v0, p0
    div-long/2addr v0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    move-wide v0, p0
    rem-long/2addr v0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    move-wide v0, p0
    and-long/2addr v0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    move-wide v0, p0
    or-long/2addr v0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    move-wide v0, p0
    xor-long/2addr v0, p2
    invoke-static {v0, v1}, LOut;->add(J)V
    move-wide v0, p0
    shl-long/2addr v0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    move-wide v0, p0
    shr-long/2addr v0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    move-wide v0, p0
    ushr-long/2addr v0, v2
    invoke-static {v0, v1}, LOut;->add(J)V

    cmp-long v0, p0, p2
    invoke-static {v0}, LOut;->add(I)V
    return-void
.end method

# A constant on either side, which lowering may turn into an immediate.
.method static folded(J)V
    .locals 4
    const-wide/16 v2, -1000
    add-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    add-long v0, v2, p0
    invoke-static {v0, v1}, LOut;->add(J)V
    sub-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    sub-long v0, v2, p0
    invoke-static {v0, v1}, LOut;->add(J)V
    mul-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    mul-long v0, v2, p0
    invoke-static {v0, v1}, LOut;->add(J)V
    div-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    div-long v0, v2, p0
    invoke-static {v0, v1}, LOut;->add(J)V
    rem-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    rem-long v0, v2, p0
    invoke-static {v0, v1}, LOut;->add(J)V
    and-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    and-long v0, v2, p0
    invoke-static {v0, v1}, LOut;->add(J)V
    or-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    or-long v0, v2, p0
    invoke-static {v0, v1}, LOut;->add(J)V
    xor-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    xor-long v0, v2, p0
    invoke-static {v0, v1}, LOut;->add(J)V

    const/16 v2, 97
    shl-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    shr-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    ushr-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V

# This one does not fit 32 bits with its sign.
    const-wide v2, 0xffffffffL
    and-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    const-wide/16 v2, -1
    div-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    rem-long v0, p0, v2
    invoke-static {v0, v1}, LOut;->add(J)V
    return-void
.end method

.method static unary(J)V
    .locals 2
    neg-long v0, p0
    invoke-static {v0, v1}, LOut;->add(J)V
    not-long v0, p0
    invoke-static {v0, v1}, LOut;->add(J)V
    long-to-int v0, p0
    invoke-static {v0}, LOut;->add(I)V
    long-to-float v0, p0
    invoke-static {v0}, LOut;->add(F)V
    long-to-double v0, p0
    invoke-static {v0, v1}, LOut;->add(D)V
# The half that long-to-int cuts off must not come back.
    long-to-int v0, p0
    int-to-long v0, v0
    invoke-static {v0, v1}, LOut;->add(J)V
    return-void
.end method

.method static byZero(JJ)V
    .locals 2
    :try1
    div-long v0, p0, p2
    :end1
    .catchall {:try1 .. :end1} :catch1
    goto :next1
    :catch1
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next1

    :try2
    rem-long/2addr p0, p2
    :end2
    .catchall {:try2 .. :end2} :catch2
    goto :next2
    :catch2
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next2

    :try3
    const-wide/16 v0, 0
    rem-long v0, p0, v0
    :end3
    .catchall {:try3 .. :end3} :catch3
    goto :next3
    :catch3
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next3
    invoke-static {p0, p1}, LOut;->add(J)V
    return-void
.end method
