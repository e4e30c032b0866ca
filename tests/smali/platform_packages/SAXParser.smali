.class public Ljavax/xml/parsers/SAXParser;
.super Ljava/lang/Object;
