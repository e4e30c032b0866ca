# Casts, monitors, and the ways into a handler.
.class public LMain;
.super Ljava/lang/Object;

.method public static main([Ljava/lang/String;)V
    .locals 2
    invoke-static {}, LMain;->casts()V
    const-string v0, "casts"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-static {}, LMain;->monitors()V
    const-string v0, "monitors"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-static {}, LMain;->order()V
    const-string v0, "order"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-static {}, LMain;->oldValues()V
    const-string v0, "oldValues"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    const/4 v0, 3
    invoke-static {v0}, LMain;->handlerFirst(I)V
    const-string v0, "handlerFirst"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    return-void
.end method

.method static fail()I
    .locals 1
    new-instance v0, Ljava/lang/IllegalStateException;
    invoke-direct {v0}, Ljava/lang/IllegalStateException;-><init>()V
    throw v0
.end method

.method static casts()V
    .locals 3
    const-string v1, "text"
    const/4 v2, 0
    instance-of v0, v1, Ljava/lang/CharSequence;
    invoke-static {v0}, LOut;->add(Z)V
    instance-of v0, v1, [I
    invoke-static {v0}, LOut;->add(Z)V
    instance-of v0, v2, Ljava/lang/Object;
    invoke-static {v0}, LOut;->add(Z)V
    check-cast v1, Ljava/lang/Comparable;
    check-cast v2, LMain;
    :try1
    check-cast v1, LMain;
    :end1
    .catchall {:try1 .. :end1} :catch1
    goto :next1
    :catch1
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next1

    :try2
    new-instance v0, LMissing;
    :end2
    .catchall {:try2 .. :end2} :catch2
    goto :next2
    :catch2
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next2

    :try3
    const-class v0, LMissing;
    :end3
    .catchall {:try3 .. :end3} :catch3
    goto :next3
    :catch3
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next3

    :try4
    const/4 v0, 0
    throw v0
    :end4
    .catchall {:try4 .. :end4} :catch4
    :catch4
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next4
    instance-of v1, v1, Ljava/lang/String;
    invoke-static {v1}, LOut;->add(Z)V
    return-void
.end method

.method static monitors()V
    .locals 2
    const-class v1, LMain;
    monitor-enter v1
    monitor-enter v1
    monitor-exit v1
    invoke-static {v1}, Ljava/lang/Thread;->holdsLock(Ljava/lang/Object;)Z
    move-result v0
    invoke-static {v0}, LOut;->add(Z)V
    monitor-exit v1
    invoke-static {v1}, Ljava/lang/Thread;->holdsLock(Ljava/lang/Object;)Z
    move-result v0
    invoke-static {v0}, LOut;->add(Z)V
    :try5
    monitor-exit v1
    :end5
    .catchall {:try5 .. :end5} :catch5
    goto :next5
    :catch5
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next5

    :try6
    const/4 v0, 0
    monitor-enter v0
    :end6
    .catchall {:try6 .. :end6} :catch6
    goto :next6
    :catch6
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next6
    return-void
.end method

# The first handler that fits wins.
.method static order()V
    .locals 1
    :start
    invoke-static {}, LMain;->fail()I
    :end
    .catch Ljava/lang/ArithmeticException; {:start .. :end} :wrong
    .catch Ljava/lang/RuntimeException; {:start .. :end} :right
    .catchall {:start .. :end} :wrong
    :wrong
    const-string v0, "wrong"
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    return-void
    :right
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    return-void
.end method

# A handler sees the registers as they were before the instruction that threw.
.method static oldValues()V
    .locals 3
    :start
    const/4 v1, 1
    const/4 v2, 0
    invoke-static {}, Ljava/lang/Thread;->yield()V
    const/4 v1, 2
    invoke-static {}, LMain;->fail()I
    move-result v1
    const/4 v1, 3
    const-string v2, "late"
    :end
    .catchall {:start .. :end} :handler
    return-void
    :handler
    invoke-static {v1}, LOut;->add(I)V
    invoke-static {v2}, LOut;->add(Ljava/lang/Object;)V
    return-void
.end method

# The method starts with a handler, which has no move-exception.
.method static handlerFirst(I)V
    .locals 0
    :handler
    invoke-static {p0}, LOut;->add(I)V
    add-int/lit8 p0, p0, -1
    if-eqz p0, :end
    :start
    invoke-static {}, LMain;->fail()I
    :end
    .catchall {:start .. :end} :handler
    return-void
.end method
