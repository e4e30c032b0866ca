.class public LDerived;
.super LBase;
.implements LNamed;

.method public constructor <init>()V
    .locals 0
    invoke-direct {p0}, LBase;-><init>()V
    return-void
.end method

.method public name()Ljava/lang/String;
    .locals 1
    const-string v0, "derived"
    return-object v0
.end method

.method private secret()Ljava/lang/String;
    .locals 1
    const-string v0, "private"
    return-object v0
.end method

.method public unwritten()V
    .locals 0
    return-void
.end method

.method public upwards()V
    .locals 1
    invoke-direct {p0}, LDerived;->secret()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    invoke-direct/range {p0 .. p0}, LDerived;->secret()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    invoke-super {p0}, LBase;->name()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    invoke-super/range {p0 .. p0}, LBase;->name()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    # Naming the calling class still runs the superclass's method.
    invoke-super {p0}, LDerived;->name()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    invoke-super {p0}, LNamed;->greeting()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    return-void
.end method

.method public failures()V
    .locals 1
    :try1
    invoke-super {p0}, LBase;->missing()V
    :end1
    .catchall {:try1 .. :end1} :catch1
    goto :next1
    :catch1
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next1

    :try2
    invoke-super {p0}, LBase;->unwritten()V
    :end2
    .catchall {:try2 .. :end2} :catch2
    goto :next2
    :catch2
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next2

    :try3
    invoke-static {}, LMissing;->run()V
    :end3
    .catchall {:try3 .. :end3} :catch3
    goto :next3
    :catch3
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next3

    :try4
    const/4 v0, 0
    invoke-virtual {v0}, LBase;->name()Ljava/lang/String;
    :end4
    .catchall {:try4 .. :end4} :catch4
    goto :next4
    :catch4
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next4

    :try5
    const/4 v0, 0
    invoke-direct {v0}, LDerived;->secret()Ljava/lang/String;
    :end5
    .catchall {:try5 .. :end5} :catch5
    goto :next5
    :catch5
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next5

    :try6
    const/4 v0, 0
    invoke-interface {v0}, LNamed;->name()Ljava/lang/String;
    :end6
    .catchall {:try6 .. :end6} :catch6
    goto :next6
    :catch6
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next6
    return-void
.end method
