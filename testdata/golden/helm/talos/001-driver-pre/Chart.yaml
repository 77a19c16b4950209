apiVersion: v2
name: driver-pre
version: 0.1.0
