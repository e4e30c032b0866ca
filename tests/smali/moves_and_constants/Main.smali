# Every way to write a constant or copy a register.
.class public LMain;
.super Ljava/lang/Object;

.method public static main([Ljava/lang/String;)V
    .locals 2
    const/4 v0, -8
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 7
    invoke-static {v0}, LOut;->add(I)V
    const/16 v0, -32768
    invoke-static {v0}, LOut;->add(I)V
    const v0, 0x12345678
    invoke-static {v0}, LOut;->add(I)V
    const/high16 v0, -0x80000000
    invoke-static {v0}, LOut;->add(I)V
    const/high16 v0, 0x3fc00000
    invoke-static {v0}, LOut;->add(F)V
    const-string v0, "narrow"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide/16 v0, -2
    invoke-static {v0, v1}, LOut;->add(J)V
    const-wide/32 v0, -0x80000000
    invoke-static {v0, v1}, LOut;->add(J)V
    const-wide v0, 0x123456789abcdef0L
    invoke-static {v0, v1}, LOut;->add(J)V
    const-wide v0, 0x80000000L
    invoke-static {v0, v1}, LOut;->add(J)V
    const-wide/high16 v0, -0x8000000000000000L
    invoke-static {v0, v1}, LOut;->add(J)V
    const-wide/high16 v0, 0x4004000000000000L
    invoke-static {v0, v1}, LOut;->add(D)V
    const-string v0, "wide"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-string v0, "text"
    const-string/jumbo v1, "text"
    invoke-static {v1}, LOut;->add(Ljava/lang/Object;)V
    if-ne v0, v1, :distinct
    const-string v0, "interned"
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    :distinct
    const-string v0, "\u0000\u00e9\u20ac\ud83d\ude00"
    invoke-virtual {v0}, Ljava/lang/String;->length()I
    move-result v1
    invoke-static {v1}, LOut;->add(I)V
    invoke-virtual {v0}, Ljava/lang/String;->hashCode()I
    move-result v1
    invoke-static {v1}, LOut;->add(I)V
    const-class v0, LMain;
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    const-class v0, [[I
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    nop
    const-string v0, "objects"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const/16 v0, -42
    invoke-static {v0}, LMain;->narrow(I)I
    move-result v0
    invoke-static {v0}, LOut;->add(I)V
    const-wide v0, 0x100000002L
    invoke-static {v0, v1}, LMain;->wide(J)J
    move-result-wide v0
    invoke-static {v0, v1}, LOut;->add(J)V
    const-string v0, "moved"
    invoke-static {v0}, LMain;->object(Ljava/lang/Object;)Ljava/lang/Object;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    const-string v0, "far registers"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-wide v0, 0x100000002L
    invoke-static {v0, v1}, LMain;->overlapping(J)V
    const-string v0, "overlapping pairs"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    return-void
.end method

.method static narrow(I)I
    .locals 60000
    move/16 v40000, p0
    move/16 v300, v40000
    move/from16 v200, v300
    move/from16 v15, v200
    move v1, v15
    return v1
.end method

.method static wide(J)J
    .locals 60000
    move-wide/16 v40000, p0
    move-wide/16 v300, v40000
    move-wide/from16 v200, v300
    move-wide/from16 v15, v200
    move-wide v1, v15
    return-wide v1
.end method

.method static object(Ljava/lang/Object;)Ljava/lang/Object;
    .locals 60000
    move-object/16 v40000, p0
    move-object/16 v300, v40000
    move-object/from16 v200, v300
    move-object/from16 v15, v200
    move-object v1, v15
    return-object v1
.end method

.method static overlapping(J)V
    .locals 4
    move-wide v0, p0
    move-wide v1, v0
    invoke-static {v1, v2}, LOut;->add(J)V
    move-wide v0, v1
    invoke-static {v0, v1}, LOut;->add(J)V
    add-long v1, v0, v0
    invoke-static {v1, v2}, LOut;->add(J)V
# Writing half of a pair leaves the other register free for anything.
    const/4 v2, 5
    const-string v1, "low"
    invoke-static {v2}, LOut;->add(I)V
    invoke-static {v1}, LOut;->add(Ljava/lang/Object;)V
    return-void
.end method
