# Every branch and switch, taken and not taken.
.class public LMain;
.super Ljava/lang/Object;

.method public static main([Ljava/lang/String;)V
    .locals 2
    const v0, 1
    const v1, 2
    invoke-static {v0, v1}, LMain;->compare(II)V
    const-string v0, "compare 1 2"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 2
    const v1, 1
    invoke-static {v0, v1}, LMain;->compare(II)V
    const-string v0, "compare 2 1"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 0
    const v1, 0
    invoke-static {v0, v1}, LMain;->compare(II)V
    const-string v0, "compare 0 0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -2147483648
    const v1, 2147483647
    invoke-static {v0, v1}, LMain;->compare(II)V
    const-string v0, "compare -2147483648 2147483647"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 4
    invoke-static {v0}, LMain;->withConstant(I)V
    const-string v0, "withConstant 4"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 5
    invoke-static {v0}, LMain;->withConstant(I)V
    const-string v0, "withConstant 5"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 6
    invoke-static {v0}, LMain;->withConstant(I)V
    const-string v0, "withConstant 6"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const-string v0, "a"
    const-string v1, "b"
    invoke-static {v0, v0}, LMain;->references(Ljava/lang/Object;Ljava/lang/Object;)V
    invoke-static {v0, v1}, LMain;->references(Ljava/lang/Object;Ljava/lang/Object;)V
    const/4 v0, 0
    invoke-static {v0, v1}, LMain;->references(Ljava/lang/Object;Ljava/lang/Object;)V
    const-string v0, "references"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -2147483648
    invoke-static {v0}, LMain;->switches(I)V
    const-string v0, "switches -2147483648"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -2
    invoke-static {v0}, LMain;->switches(I)V
    const-string v0, "switches -2"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, -1
    invoke-static {v0}, LMain;->switches(I)V
    const-string v0, "switches -1"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 0
    invoke-static {v0}, LMain;->switches(I)V
    const-string v0, "switches 0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 1
    invoke-static {v0}, LMain;->switches(I)V
    const-string v0, "switches 1"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 2
    invoke-static {v0}, LMain;->switches(I)V
    const-string v0, "switches 2"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 1000
    invoke-static {v0}, LMain;->switches(I)V
    const-string v0, "switches 1000"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 2147483647
    invoke-static {v0}, LMain;->switches(I)V
    const-string v0, "switches 2147483647"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 0
    invoke-static {v0}, LMain;->twoEntries(I)V
    const-string v0, "twoEntries 0"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    const v0, 1
    invoke-static {v0}, LMain;->twoEntries(I)V
    const-string v0, "twoEntries 1"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V

    invoke-static {}, LMain;->jumps()V
    const-string v0, "jumps"
    invoke-static {v0}, LOut;->line(Ljava/lang/String;)V
    return-void
.end method

.method static compare(II)V
    .locals 1
    const/4 v0, 1
    if-eq p0, p1, :eq
    const/4 v0, 0
    :eq
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 1
    if-ne p0, p1, :ne
    const/4 v0, 0
    :ne
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 1
    if-lt p0, p1, :lt
    const/4 v0, 0
    :lt
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 1
    if-ge p0, p1, :ge
    const/4 v0, 0
    :ge
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 1
    if-gt p0, p1, :gt
    const/4 v0, 0
    :gt
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 1
    if-le p0, p1, :le
    const/4 v0, 0
    :le
    invoke-static {v0}, LOut;->add(I)V

    const/4 v0, 1
    if-eqz p0, :eqz
    const/4 v0, 0
    :eqz
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 1
    if-nez p0, :nez
    const/4 v0, 0
    :nez
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 1
    if-ltz p0, :ltz
    const/4 v0, 0
    :ltz
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 1
    if-gez p0, :gez
    const/4 v0, 0
    :gez
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 1
    if-gtz p0, :gtz
    const/4 v0, 0
    :gtz
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 1
    if-lez p0, :lez
    const/4 v0, 0
    :lez
    invoke-static {v0}, LOut;->add(I)V
    return-void
.end method

# A constant on the left mirrors the condition when it becomes an immediate.
.method static withConstant(I)V
    .locals 2
    const/4 v1, 5
    const/4 v0, 1
    if-eq v1, p0, :eq_left
    const/4 v0, 0
    :eq_left
    invoke-static {v0}, LOut;->add(I)V
    const/4 v1, 5
    const/4 v0, 1
    if-eq p0, v1, :eq_right
    const/4 v0, 0
    :eq_right
    invoke-static {v0}, LOut;->add(I)V
    const/4 v1, 5
    const/4 v0, 1
    if-ne v1, p0, :ne_left
    const/4 v0, 0
    :ne_left
    invoke-static {v0}, LOut;->add(I)V
    const/4 v1, 5
    const/4 v0, 1
    if-ne p0, v1, :ne_right
    const/4 v0, 0
    :ne_right
    invoke-static {v0}, LOut;->add(I)V
    const/4 v1, 5
    const/4 v0, 1
    if-lt v1, p0, :lt_left
    const/4 v0, 0
    :lt_left
    invoke-static {v0}, LOut;->add(I)V
    const/4 v1, 5
    const/4 v0, 1
    if-lt p0, v1, :lt_right
    const/4 v0, 0
    :lt_right
    invoke-static {v0}, LOut;->add(I)V
    const/4 v1, 5
    const/4 v0, 1
    if-ge v1, p0, :ge_left
    const/4 v0, 0
    :ge_left
    invoke-static {v0}, LOut;->add(I)V
    const/4 v1, 5
    const/4 v0, 1
    if-ge p0, v1, :ge_right
    const/4 v0, 0
    :ge_right
    invoke-static {v0}, LOut;->add(I)V
    const/4 v1, 5
    const/4 v0, 1
    if-gt v1, p0, :gt_left
    const/4 v0, 0
    :gt_left
    invoke-static {v0}, LOut;->add(I)V
    const/4 v1, 5
    const/4 v0, 1
    if-gt p0, v1, :gt_right
    const/4 v0, 0
    :gt_right
    invoke-static {v0}, LOut;->add(I)V
    const/4 v1, 5
    const/4 v0, 1
    if-le v1, p0, :le_left
    const/4 v0, 0
    :le_left
    invoke-static {v0}, LOut;->add(I)V
    const/4 v1, 5
    const/4 v0, 1
    if-le p0, v1, :le_right
    const/4 v0, 0
    :le_right
    invoke-static {v0}, LOut;->add(I)V
    return-void
.end method

.method static references(Ljava/lang/Object;Ljava/lang/Object;)V
    .locals 2
    const/4 v0, 1
    if-eq p0, p1, :eq
    const/4 v0, 0
    :eq
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 1
    if-ne p0, p1, :ne
    const/4 v0, 0
    :ne
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 1
    if-eqz p0, :eqz
    const/4 v0, 0
    :eqz
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 1
    if-nez p0, :nez
    const/4 v0, 0
    :nez
    invoke-static {v0}, LOut;->add(I)V
    const/4 v1, 0
    const/4 v0, 1
    if-eq v1, p0, :zero_left
    const/4 v0, 0
    :zero_left
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 1
    if-ne p0, v1, :zero_right
    const/4 v0, 0
    :zero_right
    invoke-static {v0}, LOut;->add(I)V
    return-void
.end method

.method static switches(I)V
    .locals 1
    packed-switch p0, :packed
    const-string v0, "default"
    goto :second
    :minus_one
    const-string v0, "minus-one"
    goto :second
    :zero_or_one
    const-string v0, "zero-or-one"
    :second
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    sparse-switch p0, :sparse
    const-string v0, "default"
    goto :third
    :least
    const-string v0, "least"
    goto :third
    :thousand
    const-string v0, "thousand"
    goto :third
    :greatest
    const-string v0, "greatest"
    :third
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    packed-switch p0, :empty
    packed-switch p0, :top
    return-void
    :at_top
    const-string v0, "top"
    invoke-static {v0}, LOut;->add(Ljava/lang/Object;)V
    return-void

    :packed
    .packed-switch -1
    :minus_one
    :zero_or_one
    :zero_or_one
    .end packed-switch
    :sparse
    .sparse-switch
    -0x80000000 -> :least
    1000 -> :thousand
    0x7fffffff -> :greatest
    .end sparse-switch
    :empty
    .packed-switch 0
    .end packed-switch
    :top
    .packed-switch 0x7fffffff
    :at_top
    .end packed-switch
.end method

# A loop with two ways in, long enough to be compiled while it runs.
.method static twoEntries(I)V
    .locals 2
    const/4 v0, 1
    const v1, 30000
    if-nez p0, :second
    :first
    mul-int/lit8 v0, v0, 31
    :second
    add-int/2addr v0, v1
    add-int/lit8 v1, v1, -1
    if-gtz v1, :first
    invoke-static {v0}, LOut;->add(I)V
    return-void
.end method

.method static jumps()V
    .locals 3
    const/4 v0, 1
    goto/32 :c
    :a
    invoke-static {v0}, LOut;->add(I)V
    goto :d
    :b
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 3
    goto/32 :a
    :c
    invoke-static {v0}, LOut;->add(I)V
    const/4 v0, 2
    goto/16 :b
    # The step is a constant only on the first way in.
    :d
    const/4 v1, 1
    :loop
    add-int/2addr v0, v1
    invoke-static {v0}, LOut;->add(I)V
    shl-int/lit8 v1, v1, 1
    if-lt v1, v0, :more
    return-void
    :more
    const/16 v2, 20
    if-lt v0, v2, :loop
    return-void
.end method
