apiVersion: v2
name: web-pre
version: 0.1.0
