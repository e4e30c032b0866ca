# One of each thing that DEX keeps in annotations. It is read, never linked.
.class public Lp/Outer;
.super Ljava/lang/Object;
.implements Ljava/lang/Runnable;
.source "Outer.java"

.annotation system Ldalvik/annotation/Signature;
    value = {"<T:", "Ljava/lang/Object;", ">"}
.end annotation
.annotation system Ldalvik/annotation/MemberClasses;
    value = {Lp/Outer$Member;}
.end annotation
.annotation system Ldalvik/annotation/NestMembers;
    classes = {Lp/Outer$1;}
.end annotation
.annotation system Ldalvik/annotation/PermittedSubclasses;
    value = {Lp/Outer$Member;}
.end annotation
.annotation system Ldalvik/annotation/AnnotationDefault;
    value = .subannotation Lp/Outer; second = -5L .end subannotation
.end annotation
.annotation system Ldalvik/annotation/Record;
    componentNames = {"x"}
    componentTypes = {Ljava/lang/Object;}
    componentSignatures = {.subannotation Ldalvik/annotation/Signature; value = {"TT;"} .end subannotation}
    componentAnnotationVisibilities = {{0t, 1t}}
    componentAnnotations = {{.subannotation Lp/Unseen; .end subannotation, .subannotation Lp/Seen; .end subannotation}}
.end annotation
.annotation build Lp/Unseen;
.end annotation
.annotation runtime Lp/Seen;
    a = {true, 0.5}
    b = .enum Lp/Colour;->RED:Lp/Colour;
    c = [I
    d = .subannotation Lp/Inner; .end subannotation
    e = null
.end annotation

.field static a:B = -3t
.field static b:[I
.field static c:Ljava/lang/String; = "text"
.field d:J
    .annotation runtime Lp/Seen;
    .end annotation
.end field

.method static declared-synchronized first(IJ)V
    .locals 0
    .param p1
        .annotation runtime Lp/Seen;
        .end annotation
    .end param
    .annotation system Ldalvik/annotation/Throws;
        value = {Ljava/io/IOException;}
    .end annotation
    .annotation system Ldalvik/annotation/MethodParameters;
        accessFlags = {0x10, 0}
        names = {"count", null}
    .end annotation
    .line 700
    add-int/lit8 p0, p0, 1
    .line 12
    return-void
.end method

.method static strictfp synthetic second()V
    .locals 0
    return-void
.end method
