# Every instruction on arrays.
.class public LMain;
.super Ljava/lang/Object;

.method public static main([Ljava/lang/String;)V
    .locals 1
    invoke-static {}, LMain;->elements()V
    const-string v0, "elements"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-static {}, LMain;->filled()V
    const-string v0, "filled"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-static {}, LMain;->data()V
    const-string v0, "data"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    invoke-static {}, LMain;->failures()V
    const-string v0, "failures"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    return-void
.end method

# Stores to the first of two elements, then reads both.
.method static elements()V
    .locals 5
    const/4 v1, 2
    new-array v1, v1, [Z
    const/4 v2, 0
    const/4 v3, 1
    aput-boolean v3, v1, v2
    aget-boolean v3, v1, v2
    invoke-static {v3}, LOut;->add(Z)V
    const/4 v2, 1
    aget-boolean v1, v1, v2
    invoke-static {v1}, LOut;->add(Z)V

    const/4 v1, 2
    new-array v1, v1, [B
    const/4 v2, 0
    const/16 v3, -128
    aput-byte v3, v1, v2
    aget-byte v3, v1, v2
    invoke-static {v3}, LOut;->add(I)V
    const/4 v2, 1
    aget-byte v1, v1, v2
    invoke-static {v1}, LOut;->add(I)V

    const/4 v1, 2
    new-array v1, v1, [C
    const/4 v2, 0
    const v3, 0xffff
    aput-char v3, v1, v2
    aget-char v3, v1, v2
    invoke-static {v3}, LOut;->add(I)V
    const/4 v2, 1
    aget-char v1, v1, v2
    invoke-static {v1}, LOut;->add(I)V

    const/4 v1, 2
    new-array v1, v1, [S
    const/4 v2, 0
    const/16 v3, -32768
    aput-short v3, v1, v2
    aget-short v3, v1, v2
    invoke-static {v3}, LOut;->add(I)V
    const/4 v2, 1
    aget-short v1, v1, v2
    invoke-static {v1}, LOut;->add(I)V

    const/4 v1, 2
    new-array v1, v1, [I
    const/4 v2, 0
    const v3, -2147483648
    aput v3, v1, v2
    aget v3, v1, v2
    invoke-static {v3}, LOut;->add(I)V
    const/4 v2, 1
    aget v1, v1, v2
    invoke-static {v1}, LOut;->add(I)V

    const/4 v1, 2
    new-array v1, v1, [F
    const/4 v2, 0
    const v3, -1.5f
    aput v3, v1, v2
    aget v3, v1, v2
    invoke-static {v3}, LOut;->add(F)V
    const/4 v2, 1
    aget v1, v1, v2
    invoke-static {v1}, LOut;->add(F)V

    const/4 v1, 2
    new-array v1, v1, [J
    const/4 v2, 0
    const-wide v3, -0x123456789L
    aput-wide v3, v1, v2
    aget-wide v3, v1, v2
    invoke-static {v3, v4}, LOut;->add(J)V
    const/4 v2, 1
    aget-wide v1, v1, v2
    invoke-static {v1, v2}, LOut;->add(J)V

    const/4 v1, 2
    new-array v1, v1, [D
    const/4 v2, 0
    const-wide v3, 2.25
    aput-wide v3, v1, v2
    aget-wide v3, v1, v2
    invoke-static {v3, v4}, LOut;->add(D)V
    const/4 v2, 1
    aget-wide v1, v1, v2
    invoke-static {v1, v2}, LOut;->add(D)V

    const/4 v1, 2
    new-array v1, v1, [Ljava/lang/String;
    const/4 v2, 0
    const-string v3, "element"
    aput-object v3, v1, v2
    aget-object v3, v1, v2
    invoke-static {v3}, LOut;->add(Ljava/lang/Object;)V
    const/4 v2, 1
    aget-object v1, v1, v2
    invoke-static {v1}, LOut;->add(Ljava/lang/Object;)V
    return-void
.end method

.method static filled()V
    .locals 7
    const/4 v1, 1
    const/4 v2, 2
    const/4 v3, 3
    const/4 v4, 4
    const/4 v5, 5
    const/4 v6, 6
    filled-new-array {v5, v4, v3, v2, v1}, [I
    move-result-object v0
    invoke-static {v0}, Ljava/util/Arrays;->toString([I)Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    filled-new-array/range {v1 .. v6}, [I
    move-result-object v0
    invoke-static {v0}, Ljava/util/Arrays;->toString([I)Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    filled-new-array {}, [I
    move-result-object v0
    array-length v0, v0
    invoke-static {v0}, LOut;->add(I)V
    filled-new-array {v1}, [I
    # The result replaces one of the elements, and a zero serves as null.
    const-string v1, "a"
    const/4 v2, 0
    filled-new-array {v1, v2, v1}, [Ljava/lang/String;
    move-result-object v1
    invoke-static {v1}, Ljava/util/Arrays;->toString([Ljava/lang/Object;)Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    return-void
.end method

.method static data()V
    .locals 2
    goto :start
    # A payload may lie before its instruction.
    :bytes
    .array-data 1
    -1t 2t 127t
    .end array-data
    :start
    const/4 v1, 4
    new-array v1, v1, [B
    fill-array-data v1, :bytes
    invoke-static {v1}, Ljava/util/Arrays;->toString([B)Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    const/4 v1, 3
    new-array v1, v1, [S
    fill-array-data v1, :shorts
    invoke-static {v1}, Ljava/util/Arrays;->toString([S)Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    const/4 v1, 2
    new-array v1, v1, [I
    fill-array-data v1, :ints
    invoke-static {v1}, Ljava/util/Arrays;->toString([I)Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    const/4 v1, 2
    new-array v1, v1, [F
    fill-array-data v1, :floats
    invoke-static {v1}, Ljava/util/Arrays;->toString([F)Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    const/4 v1, 1
    new-array v1, v1, [J
    fill-array-data v1, :longs
    invoke-static {v1}, Ljava/util/Arrays;->toString([J)Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    const/4 v1, 0
    new-array v1, v1, [I
    fill-array-data v1, :none
    invoke-static {v1}, Ljava/util/Arrays;->toString([I)Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    return-void

    :shorts
    .array-data 2
    -32768s 1s 2s
    .end array-data
    :ints
    .array-data 4
    -1 0x7fffffff
    .end array-data
    :floats
    .array-data 4
    1.5f -0.0f
    .end array-data
    :longs
    .array-data 8
    -0x123456789L
    .end array-data
    :none
    .array-data 4
    .end array-data
.end method

.method static failures()V
    .locals 5
    const/4 v2, 1
    const/4 v3, -1
    new-array v1, v2, [I
    new-array v4, v2, [Ljava/lang/String;
    :try1
    aget v0, v1, v2
    :end1
    .catchall {:try1 .. :end1} :catch1
    goto :next1
    :catch1
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next1

    :try2
    aput v2, v1, v3
    :end2
    .catchall {:try2 .. :end2} :catch2
    goto :next2
    :catch2
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next2

    :try3
    new-array v0, v3, [I
    :end3
    .catchall {:try3 .. :end3} :catch3
    goto :next3
    :catch3
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next3

    :try4
    aput-object v4, v4, v2
    :end4
    .catchall {:try4 .. :end4} :catch4
    goto :next4
    :catch4
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next4

    :try5
    const/4 v0, 0
    aput-object v1, v4, v0
    :end5
    .catchall {:try5 .. :end5} :catch5
    goto :next5
    :catch5
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next5

    :try6
    const/4 v0, 0
    array-length v0, v0
    :end6
    .catchall {:try6 .. :end6} :catch6
    goto :next6
    :catch6
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next6

    :try7
    const/4 v0, 0
    aget-wide v3, v0, v2
    :end7
    .catchall {:try7 .. :end7} :catch7
    goto :next7
    :catch7
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next7

    :try8
    const/4 v0, 0
    fill-array-data v0, :two
    :end8
    .catchall {:try8 .. :end8} :catch8
    goto :next8
    :catch8
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next8

    :try9
    fill-array-data v1, :two
    :end9
    .catchall {:try9 .. :end9} :catch9
    goto :next9
    :catch9
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next9

    :try10
    filled-new-array {}, [LMissing;
    move-result-object v1
    :end10
    .catchall {:try10 .. :end10} :catch10
    goto :next10
    :catch10
    move-exception v0
    invoke-static {v0}, LOut;->thrown(Ljava/lang/Throwable;)V
    :next10
# Nothing was stored, and the register kept its array.
    check-cast v1, [I
    invoke-static {v1}, Ljava/util/Arrays;->toString([I)Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    return-void

    :two
    .array-data 4
    1 2
    .end array-data
.end method
