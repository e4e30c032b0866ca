# Every instruction on doubles, with NaN, infinities and signed zeros.
.class public LMain;
.super Ljava/lang/Object;

.method public static main([Ljava/lang/String;)V
    .locals 4
    const-wide v0, 5.5
    const-wide v2, -2.0
    invoke-static {v0, v1, v2, v3}, LMain;->binary(DD)V
    const-string v0, "binary 5.5 -2.0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, -5.5
    const-wide v2, 2.0
    invoke-static {v0, v1, v2, v3}, LMain;->binary(DD)V
    const-string v0, "binary -5.5 2.0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, 0.0
    const-wide v2, -0.0
    invoke-static {v0, v1, v2, v3}, LMain;->binary(DD)V
    const-string v0, "binary 0.0 -0.0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, 1.0
    const-wide v2, 0.0
    invoke-static {v0, v1, v2, v3}, LMain;->binary(DD)V
    const-string v0, "binary 1.0 0.0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, NaN
    const-wide v2, 1.0
    invoke-static {v0, v1, v2, v3}, LMain;->binary(DD)V
    const-string v0, "binary NaN 1.0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, 3.0
    const-wide v2, Infinity
    invoke-static {v0, v1, v2, v3}, LMain;->binary(DD)V
    const-string v0, "binary 3.0 Infinity"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, 1.0E308
    const-wide v2, 0.1
    invoke-static {v0, v1, v2, v3}, LMain;->binary(DD)V
    const-string v0, "binary 1.0E308 0.1"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, 0.0
    invoke-static {v0, v1}, LMain;->unary(D)V
    const-string v0, "unary 0.0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, -1.9
    invoke-static {v0, v1}, LMain;->unary(D)V
    const-string v0, "unary -1.9"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, NaN
    invoke-static {v0, v1}, LMain;->unary(D)V
    const-string v0, "unary NaN"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, 3.0E9
    invoke-static {v0, v1}, LMain;->unary(D)V
    const-string v0, "unary 3.0E9"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, -Infinity
    invoke-static {v0, v1}, LMain;->unary(D)V
    const-string v0, "unary -Infinity"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, 1.0E308
    invoke-static {v0, v1}, LMain;->unary(D)V
    const-string v0, "unary 1.0E308"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    return-void
.end method

.method static binary(DD)V
    .locals 2
    add-double v0, p0, p2
    invoke-static {v0, v1}, LOut;->add(D)V
    sub-double v0, p0, p2
    invoke-static {v0, v1}, LOut;->add(D)V
    mul-double v0, p0, p2
    invoke-static {v0, v1}, LOut;->add(D)V
    div-double v0, p0, p2
    invoke-static {v0, v1}, LOut;->add(D)V
    rem-double v0, p0, p2
    invoke-static {v0, v1}, LOut;->add(D)V

    move-wide v0, p0
    add-double/2addr v0, p2
    invoke-static {v0, v1}, LOut;->add(D)V
    move-wide v0, p0
    sub-double/2addr v0, p2
    invoke-static {v0, v1}, LOut;->add(D)V
    move-wide v0, p0
    mul-double/2addr v0, p2
    invoke-static {v0, v1}, LOut;->add(D)V
    move-wide v0, p0
    div-double/2addr v0, p2
    invoke-static {v0, v1}, LOut;->add(D)V
    move-wide v0, p0
    rem-double/2addr v0, p2
    invoke-static {v0, v1}, LOut;->add(D)V

    cmpl-double v0, p0, p2
    invoke-static {v0}, LOut;->add(I)V
    cmpg-double v0, p0, p2
    invoke-static {v0}, LOut;->add(I)V
    return-void
.end method

.method static unary(D)V
    .locals 2
    neg-double v0, p0
    invoke-static {v0, v1}, LOut;->add(D)V
    double-to-int v0, p0
    invoke-static {v0}, LOut;->add(I)V
    double-to-long v0, p0
    invoke-static {v0, v1}, LOut;->add(J)V
    double-to-float v0, p0
    invoke-static {v0}, LOut;->add(F)V
    return-void
.end method
