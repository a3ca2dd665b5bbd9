repo:
  namespace: perfcal
  api: v2.0
