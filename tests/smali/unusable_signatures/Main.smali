# As on ART, reflection finds one method although the types of the others cannot be had.
.class public LMain;
.super Ljava/lang/Object;

.method public static takesBroken(LBroken;)V
    .locals 0
    return-void
.end method

.method public static takesMissing(LMissing;)V
    .locals 0
    return-void
.end method

.method public static wanted()V
    .locals 0
    return-void
.end method

.method public static main([Ljava/lang/String;)V
    .locals 3
    const-class v0, LMain;
    const-string v1, "wanted"
    const/4 v2, 0
    invoke-virtual {v0, v1, v2}, Ljava/lang/Class;->getMethod(Ljava/lang/String;[Ljava/lang/Class;)Ljava/lang/reflect/Method;
    move-result-object v0
    invoke-virtual {v0}, Ljava/lang/Object;->toString()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    return-void
.end method
