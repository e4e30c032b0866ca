# Every instruction on floats, with NaN, infinities and signed zeros.
.class public LMain;
.super Ljava/lang/Object;

.method public static main([Ljava/lang/String;)V
    .locals 4
    const v0, 5.5f
    const v1, -2.0f
    invoke-static {v0, v1}, LMain;->binary(FF)V
    const-string v0, "binary 5.5 -2.0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -5.5f
    const v1, 2.0f
    invoke-static {v0, v1}, LMain;->binary(FF)V
    const-string v0, "binary -5.5 2.0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 0.0f
    const v1, -0.0f
    invoke-static {v0, v1}, LMain;->binary(FF)V
    const-string v0, "binary 0.0 -0.0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 1.0f
    const v1, 0.0f
    invoke-static {v0, v1}, LMain;->binary(FF)V
    const-string v0, "binary 1.0 0.0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, NaNf
    const v1, 1.0f
    invoke-static {v0, v1}, LMain;->binary(FF)V
    const-string v0, "binary NaN 1.0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 3.0f
    const v1, Infinityf
    invoke-static {v0, v1}, LMain;->binary(FF)V
    const-string v0, "binary 3.0 Infinity"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 3.0E38f
    const v1, 0.1f
    invoke-static {v0, v1}, LMain;->binary(FF)V
    const-string v0, "binary 3.0E38 0.1"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 0.0f
    invoke-static {v0}, LMain;->unary(F)V
    const-string v0, "unary 0.0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -1.9f
    invoke-static {v0}, LMain;->unary(F)V
    const-string v0, "unary -1.9"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, NaNf
    invoke-static {v0}, LMain;->unary(F)V
    const-string v0, "unary NaN"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 3.0E9f
    invoke-static {v0}, LMain;->unary(F)V
    const-string v0, "unary 3.0E9"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -Infinityf
    invoke-static {v0}, LMain;->unary(F)V
    const-string v0, "unary -Infinity"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 3.0E38f
    invoke-static {v0}, LMain;->unary(F)V
    const-string v0, "unary 3.0E38"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    return-void
.end method

.method static binary(FF)V
    .locals 2
    add-float v0, p0, p1
    invoke-static {v0}, LOut;->add(F)V
    sub-float v0, p0, p1
    invoke-static {v0}, LOut;->add(F)V
    mul-float v0, p0, p1
    invoke-static {v0}, LOut;->add(F)V
    div-float v0, p0, p1
    invoke-static {v0}, LOut;->add(F)V
    rem-float v0, p0, p1
    invoke-static {v0}, LOut;->add(F)V

    move v0, p0
    add-float/2addr v0, p1
    invoke-static {v0}, LOut;->add(F)V
    move v0, p0
    sub-float/2addr v0, p1
    invoke-static {v0}, LOut;->add(F)V
    move v0, p0
    mul-float/2addr v0, p1
    invoke-static {v0}, LOut;->add(F)V
    move v0, p0
    div-float/2addr v0, p1
    invoke-static {v0}, LOut;->add(F)V
    move v0, p0
    rem-float/2addr v0, p1
    invoke-static {v0}, LOut;->add(F)V

    cmpl-float v0, p0, p1
    invoke-static {v0}, LOut;->add(I)V
    cmpg-float v0, p0, p1
    invoke-static {v0}, LOut;->add(I)V
    return-void
.end method

.method static unary(F)V
    .locals 2
    neg-float v0, p0
    invoke-static {v0}, LOut;->add(F)V
    float-to-int v0, p0
    invoke-static {v0}, LOut;->add(I)V
    float-to-long v0, p0
    invoke-static {v0, v1}, LOut;->add(J)V
    float-to-double v0, p0
    invoke-static {v0, v1}, LOut;->add(D)V
    return-void
.end method
