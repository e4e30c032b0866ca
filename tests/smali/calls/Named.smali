.class public interface abstract LNamed;
.super Ljava/lang/Object;

.method public abstract name()Ljava/lang/String;
.end method

.method public greeting()Ljava/lang/String;
    .locals 1
    const-string v0, "default"
    return-object v0
.end method

.method public static kind()Ljava/lang/String;
    .locals 1
    const-string v0, "static"
    return-object v0
.end method
