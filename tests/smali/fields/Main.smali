# Every instruction on fields, and static fields' initial values.
.class public LMain;
.super Ljava/lang/Object;

.field static flag:Z = true
.field static tiny:B = -3t
.field static letter:C = 'x'
.field static small:S = -300s
.field static number:I = -70000
.field static single:F = 0.5f
.field static large:J = -5000000000L
.field static twice:D = 1.0E100
.field static text:Ljava/lang/String; = "initial"
.field static absent:Ljava/lang/Object;
.field static zero:I
.field own_flag:Z
.field own_tiny:B
.field own_letter:C
.field own_small:S
.field own_number:I
.field own_single:F
.field own_large:J
.field own_twice:D
.field own_text:Ljava/lang/String;

.method public static main([Ljava/lang/String;)V
    .locals 1
    invoke-static {}, LMain;->initial()V
    const-string v0, "initial"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-static {}, LMain;->statics()V
    const-string v0, "statics"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-static {}, LMain;->instance()V
    const-string v0, "instance"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-static {}, LMain;->failures()V
    const-string v0, "failures"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    return-void
.end method

.method public constructor <init>()V
    .locals 0
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    return-void
.end method

.method static initial()V
    .locals 2
    sget-boolean v0, LMain;->flag:Z
    invoke-static {v0}, LOut;->add(Z)V
    sget-byte v0, LMain;->tiny:B
    invoke-static {v0}, LOut;->add(I)V
    sget-char v0, LMain;->letter:C
    invoke-static {v0}, LOut;->add(I)V
    sget-short v0, LMain;->small:S
    invoke-static {v0}, LOut;->add(I)V
    sget v0, LMain;->number:I
    invoke-static {v0}, LOut;->add(I)V
    sget v0, LMain;->single:F
    invoke-static {v0}, LOut;->add(F)V
    sget-wide v0, LMain;->large:J
    invoke-static {v0, v1}, LOut;->add(J)V
    sget-wide v0, LMain;->twice:D
    invoke-static {v0, v1}, LOut;->add(D)V
    sget-object v0, LMain;->text:Ljava/lang/String;
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    sget-object v0, LMain;->absent:Ljava/lang/Object;
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    sget v0, LMain;->zero:I
    invoke-static {v0}, LOut;->add(I)V
    return-void
.end method

.method static statics()V
    .locals 5
    const/4 v3, 0
    sput-boolean v3, LMain;->flag:Z
    const/16 v3, -128
    sput-byte v3, LMain;->tiny:B
    const v3, 0xffff
    sput-char v3, LMain;->letter:C
    const/16 v3, -32768
    sput-short v3, LMain;->small:S
    const v3, -2147483648
    sput v3, LMain;->number:I
    const v3, -1.5f
    sput v3, LMain;->single:F
    const-wide v3, -0x123456789L
    sput-wide v3, LMain;->large:J
    const-wide v3, 2.25
    sput-wide v3, LMain;->twice:D
    const-string v3, "element"
    sput-object v3, LMain;->text:Ljava/lang/String;
    invoke-static {}, LMain;->initial()V
    return-void
.end method

.method static instance()V
    .locals 5
    new-instance v2, LMain;
    invoke-direct {v2}, LMain;-><init>()V
    const/4 v3, 1
    iput-boolean v3, v2, LMain;->own_flag:Z
    const/16 v3, -128
    iput-byte v3, v2, LMain;->own_tiny:B
    const v3, 0xffff
    iput-char v3, v2, LMain;->own_letter:C
    const/16 v3, -32768
    iput-short v3, v2, LMain;->own_small:S
    const v3, -2147483648
    iput v3, v2, LMain;->own_number:I
    const v3, -1.5f
    iput v3, v2, LMain;->own_single:F
    const-wide v3, -0x123456789L
    iput-wide v3, v2, LMain;->own_large:J
    const-wide v3, 2.25
    iput-wide v3, v2, LMain;->own_twice:D
    const-string v3, "element"
    iput-object v3, v2, LMain;->own_text:Ljava/lang/String;

    iget-boolean v0, v2, LMain;->own_flag:Z
    invoke-static {v0}, LOut;->add(Z)V
    iget-byte v0, v2, LMain;->own_tiny:B
    invoke-static {v0}, LOut;->add(I)V
    iget-char v0, v2, LMain;->own_letter:C
    invoke-static {v0}, LOut;->add(I)V
    iget-short v0, v2, LMain;->own_small:S
    invoke-static {v0}, LOut;->add(I)V
    iget v0, v2, LMain;->own_number:I
    invoke-static {v0}, LOut;->add(I)V
    iget v0, v2, LMain;->own_single:F
    invoke-static {v0}, LOut;->add(F)V
    iget-wide v0, v2, LMain;->own_large:J
    invoke-static {v0, v1}, LOut;->add(J)V
    iget-wide v0, v2, LMain;->own_twice:D
    invoke-static {v0, v1}, LOut;->add(D)V
    iget-object v0, v2, LMain;->own_text:Ljava/lang/String;
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    return-void
.end method

.method static failures()V
    .locals 2
    const/4 v1, 0
    :try1
    iget v0, v1, LMain;->own_number:I
    :end1
    .catchall {:try1 .. :end1} :catch1
    goto :next1
    :catch1
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next1

    :try2
    iput v1, v1, LMain;->own_number:I
    :end2
    .catchall {:try2 .. :end2} :catch2
    goto :next2
    :catch2
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next2

    :try3
    sget v0, LMain;->missing:I
    :end3
    .catchall {:try3 .. :end3} :catch3
    goto :next3
    :catch3
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next3

    :try4
    sget v0, LMissing;->number:I
    :end4
    .catchall {:try4 .. :end4} :catch4
    goto :next4
    :catch4
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next4

    :try5
    sget v0, LMain;->own_number:I
    :end5
    .catchall {:try5 .. :end5} :catch5
    goto :next5
    :catch5
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next5
    return-void
.end method
