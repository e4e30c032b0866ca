.class public abstract LBase;
.super Ljava/lang/Object;

.method public constructor <init>()V
    .locals 0
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    return-void
.end method

.method public name()Ljava/lang/String;
    .locals 1
    const-string v0, "base"
    return-object v0
.end method

.method public abstract unwritten()V
.end method
