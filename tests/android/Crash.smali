# Without lines, as R8 leaves code whose mapping is by pc. The first failure is at pc 0.
.class public La;
.super Ljava/lang/Object;

.method static a(Ljava/lang/Object;)V
    .registers 1
    invoke-virtual {p0}, Ljava/lang/Object;->hashCode()I
    return-void
.end method

.method static b(Ljava/lang/Object;)V
    .registers 3
    :start
    invoke-static {p0}, La;->a(Ljava/lang/Object;)V
    :end
    .catchall {:start .. :end} :handler
    return-void
    :handler
    move-exception v0
    new-instance v1, Ljava/lang/Error;
    invoke-direct {v1, v0}, Ljava/lang/Error;-><init>(Ljava/lang/Throwable;)V
    throw v1
.end method

.method public static main([Ljava/lang/String;)V
    .registers 1
    const/4 p0, 0
    invoke-static {p0}, La;->b(Ljava/lang/Object;)V
    return-void
.end method
