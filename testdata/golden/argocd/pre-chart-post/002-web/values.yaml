alert: "{{ $x }} ${y}"
deep:
  a: 1
  b: null
gone: null
size: 1
