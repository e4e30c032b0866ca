# Collects values, and prints them as one labelled line. Each program links to this file.
.class public LOut;
.super Ljava/lang/Object;

.field static final values:Ljava/lang/StringBuilder;

.method static constructor <clinit>()V
    .locals 1
    new-instance v0, Ljava/lang/StringBuilder;
    invoke-direct {v0}, Ljava/lang/StringBuilder;-><init>()V
    sput-object v0, LOut;->values:Ljava/lang/StringBuilder;
    return-void
.end method

.method private static next()Ljava/lang/StringBuilder;
    .locals 2
    sget-object v0, LOut;->values:Ljava/lang/StringBuilder;
    const/16 v1, 0x20
    invoke-virtual {v0, v1}, Ljava/lang/StringBuilder;->append(C)Ljava/lang/StringBuilder;
    return-object v0
.end method

.method public static add(Z)V
    .locals 1
    invoke-static {}, LOut;->next()Ljava/lang/StringBuilder;
    move-result-object v0
    invoke-virtual {v0, p0}, Ljava/lang/StringBuilder;->append(Z)Ljava/lang/StringBuilder;
    return-void
.end method

.method public static add(I)V
    .locals 1
    invoke-static {}, LOut;->next()Ljava/lang/StringBuilder;
    move-result-object v0
    invoke-virtual {v0, p0}, Ljava/lang/StringBuilder;->append(I)Ljava/lang/StringBuilder;
    return-void
.end method

.method public static add(J)V
    .locals 1
    invoke-static {}, LOut;->next()Ljava/lang/StringBuilder;
    move-result-object v0
    invoke-virtual {v0, p0, p1}, Ljava/lang/StringBuilder;->append(J)Ljava/lang/StringBuilder;
    return-void
.end method

.method public static add(F)V
    .locals 1
    invoke-static {}, LOut;->next()Ljava/lang/StringBuilder;
    move-result-object v0
    invoke-virtual {v0, p0}, Ljava/lang/StringBuilder;->append(F)Ljava/lang/StringBuilder;
    return-void
.end method

.method public static add(D)V
    .locals 1
    invoke-static {}, LOut;->next()Ljava/lang/StringBuilder;
    move-result-object v0
    invoke-virtual {v0, p0, p1}, Ljava/lang/StringBuilder;->append(D)Ljava/lang/StringBuilder;
    return-void
.end method

.method public static add(Ljava/lang/Object;)V
    .locals 1
    invoke-static {}, LOut;->next()Ljava/lang/StringBuilder;
    move-result-object v0
    invoke-virtual {v0, p0}, Ljava/lang/StringBuilder;->append(Ljava/lang/Object;)Ljava/lang/StringBuilder;
    return-void
.end method

.method public static thrown(Ljava/lang/Throwable;)V
    .locals 1
    invoke-virtual {p0}, Ljava/lang/Object;->getClass()Ljava/lang/Class;
    move-result-object v0
    invoke-virtual {v0}, Ljava/lang/Class;->getName()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    return-void
.end method

.method public static line(Ljava/lang/String;)V
    .locals 2
    sget-object v0, Ljava/lang/System;->out:Ljava/io/PrintStream;
    invoke-virtual {v0, p0}, Ljava/io/PrintStream;->print(Ljava/lang/String;)V
    const-string v1, ":"
    invoke-virtual {v0, v1}, Ljava/io/PrintStream;->print(Ljava/lang/String;)V
    sget-object v1, LOut;->values:Ljava/lang/StringBuilder;
    invoke-virtual {v0, v1}, Ljava/io/PrintStream;->println(Ljava/lang/Object;)V
    const/4 v0, 0
    invoke-virtual {v1, v0}, Ljava/lang/StringBuilder;->setLength(I)V
    return-void
.end method
