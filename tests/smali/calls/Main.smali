# Every kind of call but those through method handles.
.class public LMain;
.super Ljava/lang/Object;

.method public static main([Ljava/lang/String;)V
    .locals 14
    new-instance v1, LDerived;
    invoke-direct {v1}, LDerived;-><init>()V
    invoke-virtual {v1}, LBase;->name()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    invoke-virtual/range {v1 .. v1}, LBase;->name()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    invoke-interface {v1}, LNamed;->name()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    invoke-interface/range {v1 .. v1}, LNamed;->name()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    invoke-interface {v1}, LNamed;->greeting()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    invoke-static {}, LNamed;->kind()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    const-string v0, "virtual and interface"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-virtual {v1}, LDerived;->upwards()V
    const-string v0, "direct and super"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-virtual {v1}, LDerived;->failures()V
    const-string v0, "failures"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const/4 v1, -1
    const-wide v2, 0x100000000L
    const v4, 1.5f
    const-string v5, "five"
    const-wide v6, -2.5
    const/4 v8, 0
    const/4 v9, 1
    const-wide/16 v10, -10
    const/16 v12, 12
    invoke-static/range {v1 .. v12}, LMain;->many(IJFLjava/lang/Object;DLjava/lang/Object;ZJI)V
    const-string v0, "many arguments"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-static {v2, v3, v12, v10, v11}, LMain;->five(JIJ)J
    invoke-static {v10, v11, v1, v2, v3}, LMain;->five(JIJ)J
    move-result-wide v2
    invoke-static {v2, v3}, LOut;->add(J)V
    const-string v0, "five registers"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

# One allocation reaches either of two constructors.
    new-instance v1, Ljava/lang/String;
    array-length v0, p0
    if-nez v0, :empty
    invoke-direct {v1, v5}, Ljava/lang/String;-><init>(Ljava/lang/String;)V
    goto :made
    :empty
    invoke-direct {v1}, Ljava/lang/String;-><init>()V
    :made
    invoke-static {v1}, LOut;->add(Ljava/lang/Object;)V
    const-string v0, "string"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    return-void
.end method

.method static many(IJFLjava/lang/Object;DLjava/lang/Object;ZJI)V
    .locals 0
    invoke-static {p0}, LOut;->add(I)V
    invoke-static {p1, p2}, LOut;->add(J)V
    invoke-static {p3}, LOut;->add(F)V
    invoke-static {p4}, LOut;->add(Ljava/lang/Object;)V
    invoke-static {p5, p6}, LOut;->add(D)V
    invoke-static {p7}, LOut;->add(Ljava/lang/Object;)V
    invoke-static {p8}, LOut;->add(Z)V
    invoke-static {p9, p10}, LOut;->add(J)V
    invoke-static {p11}, LOut;->add(I)V
    return-void
.end method

.method static five(JIJ)J
    .locals 0
    sub-long/2addr p0, p3
    int-to-long p3, p2
    sub-long/2addr p0, p3
    invoke-static {p0, p1}, LOut;->add(J)V
    return-wide p0
.end method
