# Method handle and method type constants, invoke-polymorphic and invoke-custom.
.class public LMain;
.super Ljava/lang/Object;

.field static shared:Ljava/lang/String;
.field own:I

.method public static main([Ljava/lang/String;)V
    .locals 2
    invoke-static {}, LMain;->polymorphic()V
    const-string v0, "polymorphic"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-static {}, LMain;->kinds()V
    const-string v0, "kinds"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
# Each site is linked once.
    invoke-static {}, LMain;->custom()V
    const-string v0, "custom"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-static {}, LMain;->custom()V
    const-string v0, "custom"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    return-void
.end method

.method public constructor <init>()V
    .locals 0
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    return-void
.end method

.method static sum(JI)J
    .locals 2
    int-to-long v0, p2
    add-long/2addr v0, p0
    return-wide v0
.end method

.method private secret()Ljava/lang/String;
    .locals 1
    const-string v0, "private"
    return-object v0
.end method

.method static polymorphic()V
    .locals 5
    const-method-type v0, (I[JLjava/lang/String;)V
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    const-method-handle v1, invoke-static@LMain;->sum(JI)J
    const-wide v2, 0x100000000L
    const/4 v4, -1
    invoke-polymorphic {v1, v2, v3, v4}, Ljava/lang/invoke/MethodHandle;->invokeExact([Ljava/lang/Object;)Ljava/lang/Object;, (JI)J
    move-result-wide v2
    invoke-static {v2, v3}, LOut;->add(J)V
    invoke-polymorphic/range {v1 .. v4}, Ljava/lang/invoke/MethodHandle;->invokeExact([Ljava/lang/Object;)Ljava/lang/Object;, (JI)J
    move-result-wide v2
    invoke-static {v2, v3}, LOut;->add(J)V
    invoke-polymorphic {v1, v4, v4}, Ljava/lang/invoke/MethodHandle;->invoke([Ljava/lang/Object;)Ljava/lang/Object;, (II)Ljava/lang/Object;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    :try1
    invoke-polymorphic {v1, v4, v4}, Ljava/lang/invoke/MethodHandle;->invokeExact([Ljava/lang/Object;)Ljava/lang/Object;, (II)J
    :end1
    .catchall {:try1 .. :end1} :catch1
    goto :next1
    :catch1
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next1
    return-void
.end method

.method static kinds()V
    .locals 3
    const-method-handle v0, invoke-constructor@LMain;-><init>()V
    invoke-polymorphic {v0}, Ljava/lang/invoke/MethodHandle;->invokeExact([Ljava/lang/Object;)Ljava/lang/Object;, ()LMain;
    move-result-object v1
    const/4 v2, 6
    const-method-handle v0, instance-put@LMain;->own:I
    invoke-polymorphic {v0, v1, v2}, Ljava/lang/invoke/MethodHandle;->invokeExact([Ljava/lang/Object;)Ljava/lang/Object;, (LMain;I)V
    const-method-handle v0, instance-get@LMain;->own:I
    invoke-polymorphic {v0, v1}, Ljava/lang/invoke/MethodHandle;->invokeExact([Ljava/lang/Object;)Ljava/lang/Object;, (LMain;)I
    move-result v0
    invoke-static {v0}, LOut;->add(I)V
    const-method-handle v0, invoke-direct@LMain;->secret()Ljava/lang/String;
    invoke-polymorphic {v0, v1}, Ljava/lang/invoke/MethodHandle;->invokeExact([Ljava/lang/Object;)Ljava/lang/Object;, (LMain;)Ljava/lang/String;
    move-result-object v1
    const-method-handle v0, static-put@LMain;->shared:Ljava/lang/String;
    invoke-polymorphic {v0, v1}, Ljava/lang/invoke/MethodHandle;->invokeExact([Ljava/lang/Object;)Ljava/lang/Object;, (Ljava/lang/String;)V
    const-method-handle v0, static-get@LMain;->shared:Ljava/lang/String;
    invoke-polymorphic {v0}, Ljava/lang/invoke/MethodHandle;->invokeExact([Ljava/lang/Object;)Ljava/lang/Object;, ()Ljava/lang/String;
    move-result-object v1
    invoke-static {v1}, LOut;->add(Ljava/lang/Object;)V
    const-method-handle v0, invoke-instance@Ljava/lang/String;->length()I
    invoke-polymorphic {v0, v1}, Ljava/lang/invoke/MethodHandle;->invokeExact([Ljava/lang/Object;)Ljava/lang/Object;, (Ljava/lang/String;)I
    move-result v0
    invoke-static {v0}, LOut;->add(I)V
    const-method-handle v0, invoke-interface@Ljava/lang/CharSequence;->charAt(I)C
    invoke-polymorphic {v0, v1, v2}, Ljava/lang/invoke/MethodHandle;->invokeExact([Ljava/lang/Object;)Ljava/lang/Object;, (Ljava/lang/CharSequence;I)C
    move-result v0
    invoke-static {v0}, LOut;->add(I)V
    return-void
.end method

.method static custom()V
    .locals 3
    const-wide/16 v0, 40
    const/4 v2, 2
    invoke-custom {v0, v1, v2}, call_site_0("first", (JI)J, invoke-static@LMain;->sum(JI)J, -1, 5000000000L, 1.5f, 2.5, "text", [I, (J)V)@LMain;->link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;IJFDLjava/lang/String;Ljava/lang/Class;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;
    move-result-wide v0
    invoke-static {v0, v1}, LOut;->add(J)V
    invoke-custom/range {v0 .. v2}, call_site_1("second", (JI)J, invoke-static@Ljava/lang/Long;->rotateLeft(JI)J, -1, 5000000000L, 1.5f, 2.5, "text", [I, (J)V)@LMain;->link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;IJFDLjava/lang/String;Ljava/lang/Class;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;
    move-result-wide v0
    invoke-static {v0, v1}, LOut;->add(J)V
    return-void
.end method

.method static link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;IJFDLjava/lang/String;Ljava/lang/Class;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;
    .locals 1
    invoke-static {p1}, LOut;->add(Ljava/lang/Object;)V
    invoke-static {p2}, LOut;->add(Ljava/lang/Object;)V
    invoke-static {p4}, LOut;->add(I)V
    invoke-static {p5, p6}, LOut;->add(J)V
    invoke-static {p7}, LOut;->add(F)V
    invoke-static {p8, p9}, LOut;->add(D)V
    invoke-static {p10}, LOut;->add(Ljava/lang/Object;)V
    invoke-static {p11}, LOut;->add(Ljava/lang/Object;)V
    invoke-static {p12}, LOut;->add(Ljava/lang/Object;)V
    new-instance v0, Ljava/lang/invoke/ConstantCallSite;
    invoke-direct {v0, p3}, Ljava/lang/invoke/ConstantCallSite;-><init>(Ljava/lang/invoke/MethodHandle;)V
    return-object v0
.end method
