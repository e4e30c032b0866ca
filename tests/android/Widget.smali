# Its supertypes are framework types that grimsey lacks.
.class public LWidget;
.super Landroid/widget/Button;
.implements Landroid/view/View$OnClickListener;

.method public constructor <init>()V
    .registers 1
    invoke-direct {p0}, Landroid/widget/Button;-><init>()V
    return-void
.end method

.method public onClick(Landroid/view/View;)I
    .registers 3
    instance-of v0, p1, Landroid/widget/TextView;
    return v0
.end method

.method public click()I
    .registers 2
    invoke-interface {p0, p0}, Landroid/view/View$OnClickListener;->onClick(Landroid/view/View;)I
    move-result v0
    return v0
.end method

.method public area()I
    .registers 3
    invoke-virtual {p0}, LWidget;->getWidth()I
    move-result v0
    sget v1, Landroid/view/View;->SCALE:I
    mul-int/2addr v0, v1
    return v0
.end method

# ART does not verify what follows a call that must throw.
.method static pick(Z)I
    .registers 2
    if-nez p0, :absent
    const/4 v0, 5
    return v0
    :absent
    invoke-static {}, Ljava/lang/String;->absent()V
    return-void
.end method
