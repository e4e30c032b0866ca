# Registers have no type of their own, and dead code is not verified.
.class public LMain;
.super Ljava/lang/Object;

.method public static main([Ljava/lang/String;)V
    .locals 1
    invoke-static {}, LMain;->zero()V
    const-string v0, "zero"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    const v0, 0
    invoke-static {v0}, LMain;->merged(I)V
    const-string v0, "merged 0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 1
    invoke-static {v0}, LMain;->merged(I)V
    const-string v0, "merged 1"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 0
    invoke-static {v0}, LMain;->reused(I)V
    const-string v0, "reused 0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 1
    invoke-static {v0}, LMain;->reused(I)V
    const-string v0, "reused 1"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    invoke-static {}, LMain;->loop()V
    const-string v0, "loop"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-static {}, LMain;->deadCode()V
    const-string v0, "deadCode"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    return-void
.end method

.method static three(IFLjava/lang/Object;)V
    .locals 0
    invoke-static {p0}, LOut;->add(I)V
    invoke-static {p1}, LOut;->add(F)V
    invoke-static {p2}, LOut;->add(Ljava/lang/Object;)V
    return-void
.end method

# One zero is an int, a float and null at once.
.method static zero()V
    .locals 3
    const/4 v0, 0
    invoke-static {v0, v0, v0}, LMain;->three(IFLjava/lang/Object;)V
    # Either kind of move keeps a zero untyped.
    move v1, v0
    move-object v2, v0
    invoke-static {v2, v2, v1}, LMain;->three(IFLjava/lang/Object;)V
    const v0, 0x3f800000
    invoke-static {v0, v0, v1}, LMain;->three(IFLjava/lang/Object;)V
    const-wide/high16 v0, 0x4000000000000000L
    invoke-static {v0, v1}, LOut;->add(J)V
    invoke-static {v0, v1}, LOut;->add(D)V
    return-void
.end method

# A zero takes the type of what it meets.
.method static merged(I)V
    .locals 3
    const/4 v0, 0
    const/4 v1, 0
    const/4 v2, 0
    if-eqz p0, :join
    const-string v0, "object"
    const/4 v1, 7
    const/16 v2, 0
    :join
    invoke-static {}, Ljava/lang/System;->gc()V
    invoke-static {v1, v2, v0}, LMain;->three(IFLjava/lang/Object;)V
    invoke-static {v2}, LOut;->add(Ljava/lang/Object;)V
    return-void
.end method

.method static reused(I)V
    .locals 2
    const-string v0, "object"
    if-eqz p0, :join
    const v0, 0x12345678
    :join
    # The register is a number or a reference here. It may be copied, but not read, and the collector must not follow it.
    move-object v1, v0
    invoke-static {}, Ljava/lang/System;->gc()V
    move v0, p0
    invoke-static {v0}, LOut;->add(I)V
    return-void
.end method

# The register looks like a zero until the back edge is seen.
.method static loop()V
    .locals 3
    const/4 v0, 0
    const/4 v2, 3
    :again
    move-object v1, v0
    invoke-static {v1}, LOut;->add(Ljava/lang/Object;)V
    if-nez v0, :set
    const-string v0, "set"
    :set
    add-int/lit8 v2, v2, -1
    if-nez v2, :again
    return-void
.end method

.method static deadCode()V
    .locals 1
    goto :live
    move-result v0
    add-int v0, v0, v0
    return-object v0
    :live
    const-string v0, "alive"
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    return-void
    # This would fall off the end.
    move-exception v0
.end method
