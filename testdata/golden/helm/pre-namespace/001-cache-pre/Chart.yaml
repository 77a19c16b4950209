apiVersion: v2
name: cache-pre
version: 0.1.0
