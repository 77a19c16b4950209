apiVersion: v2
name: web-post
version: 0.1.0
