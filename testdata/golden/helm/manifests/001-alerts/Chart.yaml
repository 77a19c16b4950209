apiVersion: v2
name: alerts
version: 0.1.0
