format: pcd_ros profile
version: 2
cameras:
- detector: /camera/detections
  camera: camera_optical 320x180
  field_of_view: 52.0
  topic: /camera/image_raw/compressed
  conditions:
  - image:
      skylight: 0.89412
      optical_depth: 0.1301
      edge_height: 0.61951
      edge_width: 2.61773
      noise: 0.41025
      brightness: 0.50671
      contrast: 0.05024
      sharpness: 0.49175
    classes:
      vehicle:
        objects: 16
        evidence: eJzNkGtM21UYxp+/653bgHa0pdwK9MIdisBKpWO3wsgCc8qlG6MMJmCmgokaIJrORTNG1FVgrANWaFfKYNxKTCQzU4nTkIyFYLxMDRsuxltmlklMDJHjoSGb4ofV7UufX578Ppw378k5bsmC+qcQwO2jbn35B9mXMQ/2vFNk1CU/2Es5rZUlmb5rifn2SpXWd900r7mZXOa7bj4sCd9nuu+ko682rDQ9vGfHK+ai2wBb2mp7Zq/vWvPtJ4IrNuCj6NB35+yP7j/MncGi0ftusRxZbJ/7/1adfc3acO3h/cKLpa/fvu67LpcYpFnhCpkoghW5HHkraiF6JmZSPhB7Ks4c36ioUurVxaqUhMhEHVfOE/CX+TcEI5u6WcfZTRwT91bM5/KZWHfcQLxFcUzZqCpJMKn1ialJUclBKb+lrqYspl1LH9VczjCW7ilTV2jL+Qckxp8P/nngeuV01ewha/UFU3NN2+GG2sJnKo6o67fW1Wzdr9XoduTGPvGYPiTvrn4h//ttM9vtO907LLuaDMd2Vxfk79lXmF6UxBKzs1hydhDnL86v3G94s/z3BV+xLglcfh3+5oDnAo1BBZuzguNCQkMZ4R3hDdHclg/CRsQ9kpPS5vB6mYV7hTPMtfCa+bWCYj+tvzJAGDi9yclise6wFtlXOZe4wzwrf4nzGXecd4Z/XPC8n9HfEFAcoAtUB4VtZgf/HrwUMh/6oXBU1LulPaxF3CAplxrCs2WKCFEkO8rlGloL/pm+vnO2/u6zfbYBPEK6rJ10x7n+AbuV1uE4f97pdA4ODrrWMjTUb+ult6wdnO7p7qF32R09nmm7Y3jk4sXRsbHxiYmJyUk3zdTUVA1MOIgKlOEpPIli7EURCmHALuzEdmxDHvTQIRdaRsqA+QVfY2VVSQzkEGkkBdjtmcqnM3l0SkvncpCNLDwODTKRgXSkIg0RFBkl3NM1pOtIPIg9FSMRCVDTqqD0VEGJR5ynsRQ5YjwVk1wiJDlkP6kjr5A3yDvkDEkg3+EqLmMSLvShE2/hTZjRgpfQiKOoQy19ZyWM9J0tpJTJYITMCn7EF/gU0xjD3dVoIiJaUkqeJa3kBOkgRYyK8WeWcRPz+Bjvre/t2rC3nu6tXt/7NP2/EpzwEss9uu/R6SVJjHdcgHe4KW0bsONtL3HD8R9OUbr+RccGshnv+BsPOj0F
        summary: null
      pedestrian:
        objects: 5
        evidence: eJxjjJx6644xAwMjlNa7v2rbrnTC9PIjJ6y+lzAwPBT9HbVwNm76Rtn7L0d3MzAYs4qySbhxuD/3+OF+3dOWQ4RdmkOFU4NrDceOLQwgsHzT6pmda9r+7ftnxGDEYMBgCMQLGa/++/1P8r/B/27GLQxbGDbD4XKG9QxrwXglAwDg9E3j
        summary: null
checksum: sha256:9bc12175ff63ca14e9d8849d4796a994b711a24fae35cd8021cb418cca1f1414
