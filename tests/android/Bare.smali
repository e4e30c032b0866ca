# As R8 leaves a class whose constructor it has inlined.
.class public final LBare;
.super Ljava/util/ArrayList;

.method public fill()I
    .registers 2
    invoke-virtual {p0, p0}, LBare;->add(Ljava/lang/Object;)Z
    invoke-virtual {p0}, LBare;->size()I
    move-result v0
    return v0
.end method
