.class public Ljavax/xml/parsers/Added;
.super Ljava/lang/Object;

.method public static name()Ljava/lang/String;
    .locals 1
    const-string v0, "added"
    return-object v0
.end method
