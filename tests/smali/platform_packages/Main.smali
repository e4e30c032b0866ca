# An app adds a class to a package of the platform, and cannot replace one that is there.
.class public LMain;
.super Ljava/lang/Object;

.method public static main([Ljava/lang/String;)V
    .locals 1
    invoke-static {}, Ljavax/xml/parsers/Added;->name()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    const-class v0, Ljavax/xml/parsers/SAXParser;
    invoke-virtual {v0}, Ljava/lang/Class;->getModule()Ljava/lang/Module;
    move-result-object v0
    invoke-virtual {v0}, Ljava/lang/Module;->getName()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    return-void
.end method
