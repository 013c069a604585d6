format: pcd_ros profile
version: 2
cameras:
- detector: detr 800x448
  camera: camera 960x540
  field_of_view: 57.3
  topic: ''
  conditions:
  - image:
      skylight: 0.85
      optical_depth: 0.22314
      edge_height: 0.45
      edge_width: 1.6
      noise: 2.0
      brightness: 0.5
      contrast: 0.05
      sharpness: 0.5
    classes:
      vehicle:
        objects: 70
        evidence: eJztmHdYFVe3/+H0fs6cOu3MzJmmgiAKKiqgIkUpig1RsGDvoqgodrE37L2BBTtYUVRiS2KMGqPGxJZojAWTaDT2GL3rYJI3yet9nvs8vzfK797Z+4/PH8ycPXvttb7ru/npqkPBa3x8fpJYIfhV0PZBFpPEd8XEiZfPjP0fcGxAFfypWeL7omJavrWJXeL7ZtmpbTeukxIrChMfFaeXURLfFUO+/eLZz57/f9h0R6pqiL/Ed8W+4b26nA2UWFE45vKTqN0hEisKiy+kf969nsSKwo68otXMSInvmn0fFuuOVwAm3S8c3yBaYkXh7dAPr0UmSXxfXNagxrSpqRLfFyce31RKp0msKHQceTE5WGKFITfpTODG3hIrCnfoC5dd7CexovBo4bka6oH/exk9YUWJTeJ74/EeL5mvJf7HmS7L6HppkMT3zcS6to5lWRL/0xy6reERZJjEisKbz8JX1pRYYYjucNW+LPGdM+ZYZ5U9W+I/zSot2vQ4IvGdsf2p1keKR/5zvFQ3IfXoKIkVhQ/6Xk+NnCDxP83vZr18HSOxwtDYYGeXHVMkvi8e+9T+4ugsie+Kdxr9UG3VHIkVhYcWza+SL7HCsMPNWWLmXIkVhZteH2bbzZf4/8rmaecD5yyS+E/zwydRimYrJb4r/tpvWua61f/7GddzTtOVeRIrCq89LKp8fY3E98UjwcOiT22QWFG4bcqATcJGie+Ke6Y0vLlns8T3RXrNvM4ntvzzDBYUO+cWSqwo7LXz/g83d0qsKLzbdrD7wD6JFYWWE9N2XTgk8X0z6LuHQd+dkPiueDKDPfn1qf8cDz+p3uuBxPfOMOvl4199JrGi8ODF+i+pKxL/aU7ZXbv/+mvvn1GrX6bVvCnxn2LD+imNG9/6F/VDt22KvCPxn+LODbvCbtz/n9Mwrdr5nx5JfF+0dhn/ecHjd0f10zabHzyX+K6Zc7jN9Wm/SKwonPFBcHv9K4kVheFj9ixt+lpiRWED9U31VE2A9qx2qI7Qf6DvYtAYtxibmx6blpgjLN9aJiP+1s+sg20H7Kg93aF0bnI+dDV1LULrYRPwa1hl4hThdA8kS9xyugNVQP/EJDDzPVfZOuw47gQv8jZxgFAsnvZdLRskb6RwKG8p96qmqVNhvdfaM7p8faYh2ugy3TGVmKdb2iPVrD62s7Y19iGOWCfquus6gM7EOuJBhIw8T65zZ1E405j+gTnoyWU7cQqhBv+FUCAmyUT5L/IzinVKm/qQuq8G1R7TZujc+k/0Qwwe4yljtkk0nzX7IaMtXyI51mq2y7bJ9hDHNUeoa4bzO9ccNBxbgJdhDYkfiRj3UvKheyX1lI6j1zC/eJp5ClgfvhW3hVeIKcJ28ZrvWllPeVXFT4qdyixVPfVr9VHNZG2czqQ/q19oaGd0m66b1pl7WQKQB8gu6zBbmN3Hccwx2WlG413n0EVYKk4R3xLryUCqt/sBtZsezviy4Z4P2SmcRUjgzwuLRUH9CezAot2lTdH9olulb2S4bZhuDDSdNQ0145aDlnREaU2wbbT+ZJtvD3VcdnCuMc6PXb3RHZgJS8Zf4A3JFcRNsio11X2GQpnB9H5GznaEXdzj4ri5/CWhljBKrCZ7KTshX6zorgxW+ao/U6/Q9NGG6lT68/p8Q4Yx3KQ3XzQXWIYgkVaL7WvbFvtwOAuH64ZrOzoaS8Bx4g6xh8xx03Rz6ke6hJniSWYfcjz3AT9TSBX7KnHVJ6phalHzhSZHW0N3XZerjzD8YFhmjDM9MxWYW1sUyE4kHX651BYvw+V35MWKicpWKlb9QP2BZpY2Teevf64/blho7GYKNsssZywrkX7Wejad/St7gWOIM8p1HbWihdhoPIEgyDJyr3sS1Zp+yHDMIciJ9twLvip/XFgkblCkKk2qQ6pM+JKLmhna+rqHurX6Ngad8aAxw8SZL5inWOoh95BWtjyr2r7P3tdBO886J7pC0RXY92gSLif2EKS7F3naPY66TYfQSxkfNtGzg+3Gfcqj/GjhhlhdTFEqVTtUHdR6zV5NVy2iK9X10bsMxwwDIQ9OmLLMHHz9KMTPesGaYwuyT3VcsddyfuvMdYWhC7AyNBK/jzcmlxGPyTz3L1RTagPt62nFbPOouXbsLs4odOJLhB5idzmtuKiYq4xXKdSl6ixNkLZMu0aXpncYThumGBuaXph2mvtZROQbZLG1hU1vP2Yf5ajt/Mm50dUZJbFZ+BdYLOFLlpABVKb7FrWKtnpSmE89E9inXDhXxPcSroisGCUzyr+Ur1b0hnx4qfpInatJ0bK673W79aMNsUbEdMm0BtaohfhYP7HOtaXZBcd9x17nOFc8aseuYhlEAV6XlLtPuhdSHeEkKjP7PRPZptx13sVvEjLFb/C25HJQiHPu2ZSOSaQ/ZiZ4XrEN2f3cMP6BECJsEwvk7RU25XHlaFWI+q56tSZZa9Ad0Q3TBxpuGJYYm5mU5v3mgZZKyFVknrWJ7ZVtl723g3FecM5wRaLbsGdoVxwjPiPquSeSD9wFlI1pT3/CjPHcZUPY1ZxBSOaPCMPEY76zZG3kHsVdxS7lKFWs2qK5pFmj7aerpfcxfGKYZ0wDjbhv3mcZj8RbHZD1G+wDHfWcCtdp0Ll0zA9/hB8kJpM4leS+QW2lhzJatoHnHLuc684/F6oJR8QXvodkk+QJCqvyK+VKVVe1n+YnzR7tSF2kXgMnNd/YzsSYb5m3WAYhodZX1mO2afYkh9N5xZnv6okGYo+wEjyGHEsY3Gfdi6kO9F2GZ4o8Q1kZH8Yd52cJrcQS2VB5dcUPig3KLipafUm9QNMcovSxLgeq67lhN+S0v/m2Od/SAcGs562zbfF2leMIKNwo5yNXIdobE/HreApog839mXsa5ctE0weYLM89NpjdyHXjrwgM1EyZara6luYq1G0V3RndUD1pOGroZTSb9pjSoBI3WpohT5BI23JrmS3XXtNxxVHZNd75mWsISmA98SOYiUgldxMy9wb3Y8jmZfQdpiEzy3MZTmEcd5qvxBPiYOGweAO0P0jzpWaUltd9qhuoRw2lhm5GvWmHqa35tXm9JQFZav0ZaWC7bZsJGn0J1hjnPF2+Ri9Yw0ykkXsIuXuj+ymVRK2AOEUxczxfs6HsRO4s788PEz4SabGp8qVys6qdWqsp1nTXOnTHdIP0HsMZwxhjgOmKabq5juWOZRESY31kXWNrYfd1dHAWOoyuA6CiGDYUP44JxHmiujuHvObOpX6gI+hlzHNPHGiokk/mdvKI2Fk4JObbku16xwfwfYOdV6GHxGAvsC5EIY6SJ8ma1Dj3XWolrfa0ZA54MtiLnMDN4p8KkcJmcaNvhixU7qP4WJGrbKOi1LfUWzVDtOE6hf6kfr4h1ciZ7pp2mLMtDRGt9Yx1sa2TvRJUW7FztCsGNWIroJ67ElXJR+R+dw5lZeLoS0yepxf7jKvOHeInC83E+jJC/lR+TrFNOU3VXR2pobTPtV/otutnGnoaoyAHX5q/tOxEcq19bLF21vHKccm5B76+H9YEFwgf8gro6Xwqg46HrlHJ8w1bwi3kBwlNxQLffrJg+XP5B6DV8SpE/SX0jC7ayrp7ul36bEMDo8p00jTXnGKhkO+QTdYMWy37L/bD0PcSXRdRG7oK64b7Ew+IYnKUW0s3ok7T85l2nlssw27hBvGvhFDhmOiU3Zbtk09TpCkDVK9VZ9T5mkxttM6pv6PfB/2vvSnQ7GP53LIGGWyNsbnsZfYSxwxne1c11Ac7iw0h1uCxJOq+695PzaQ7QE8Ngtpcyw3l16uaqZ+p8zRx2p+1y3XR+nv6RfC1Zca5pnrm78yzLNeQ2shUaw1wBBPsAY4LcJpjnJ+7slEOG4KfxCjiYwJzZ5BH3Ha6D3WQNnu6M3s9Oi6d3ckphTS+UPCtlCLuU6WrNZoi0EwfXYGumf6pfqUhxnjPuNAUbr5pnmm5gtREJlir2s7ZRtg5x6cO3DXIecTVC92HIVg6riFSyCLiNVkAGd0McuYeE8Ms9Nxkw9mZ3BU+hJ8gnBOriid9l4LvqKVQKM8q81QD1OEavfaitkA3BPwBYrxm3GYaaY6zoMgtcB3jbUl22vGjY79zqqsNKmA/Y4fxDmQuUdX9wn2cWkh3hU5Ww3OaXcH14dViHeELkZI9lH0kX6ror4xUOUGBSzVztd11dfUmw7eGYuN0U0dzsEWNXEYKoY+1sfs7XjvOOQtcI9BmGIc/xT8lVpGZboKOpe7TR5lFnr5sA+4Ob+cPCLPFRb69ZGFyk+Ia+KWJqjagii81n2nzdJn6GANq/N540JRr7mwJQVTWi9bNttGgiazzMfiZJWhfLAJHiBvEbnKKux31mg6gP2fWgiI25n7kCf6QMFfcRQ2CaAUxWzy92VtcZW4t31n4WmTECNUd1Vx1Pc1NTa62ju6Gbqa+tuG6YZoxxPS1aYq5huWKZRISBOvl2L60B9jHOfydX0B1nUUroyNBJbOJMzhPniI9VJb7U2oIdBKayfR8xJJsBneMx3lU7A9q/z1kU6L+lb7Q0An64xHTYLNguQA+OdRaZl0K2vvS3sG51WF2HXINRFlwyeewmsQtorF7EfncvYkyMKn0Qaa/5wxLgzbe4Gvw84UnYrTYQ4ErTynHqmqAH1+sidf+qi3SddE7oT+NAAd43TTfHGt5btmCdLRabcdsWXY/x1XHbOdjV6RrA5qKGfFM4hAukhfJ6eAtI6i1tNbTBvRnAHueY7nJ/I9CXWG1uNN3hKyRXK84p1iq7KzyUz9Ul2jGg4O16i+B++tlrG56bjpsnmppDn3kunWjbSC4TB/ncedsVwrKYHewYUQR3oBUQxdZBN3+PlOJKfaMYWO5C7yJXyl0F22ym7I98imKdsqqqlfldTwY6tilL9PvN8w0djRVN8st5y3rkWHWOBtpv2c/5Jjr7OKqiaqxi9goYjPejPS4H7qPQZ72ZAxsXdD2Im4c31J4KgpilPy1vEQxRBmk+l61Xp2uIbVfaufoEvRqwxHDKGOo6WfTNvDePPI1ssTayma2n7BPdDRw/gIKNxCtit3C0og83EWeJWfCTaUxVQru+54n2LOR7cpd4ml+gaCvlCSeVA5T8eoz6hGaStpz2jE6P/0F/XhDoPGScSJ8+1WIzDUkBJlhDbV9B12wnuO2Y57zrivCtRCNxJbg97Bo0LnG7hXkI/dq6hmd8Mct4hXXgtvEy8RkYatYBl6rDbjTD1Uj1DU0ZZrV2jZwgzimH2GoAdq02tTGbLQcs4xAakA2rYI+Y4Q7RA3XCOcd1yo0Gc55BHEMr07eIVe5jXQydYzOZu54qntWsQboT0f5bOEOeNMQ+T35BkVnJam6oMpVN9HItQe1Wbrq+u/16wwdjCjcJ2aYYyw+SAkoagB02zx7qsPh/Aw0oxG6B3uJZuB+xHfEStJKpUAdTKTrM/4yX3CJWxTjlSmqALUcXHWhdoKunT7IoDReNm43TTKnWWogautV607bFHsHR4hT6/rGtRudjnXCaxEG8jpZ7J5JdaZNnlDmhmcfm8t15S1iXeGmiMrKyrW/ndIf/OdJ6C39tRE6s/4bfZFhHNxDWfND81HLfKSrtaZNZb8A94AsZ2MXhpaAi56Gp0I/fEmegltbf1Do+sw1z3aoqhb8zwILfeVr+XxFnNJHtUfVV81qvoIbRpTuha5I391AGs8ap5rqmx+bN8OtymU9BYpQx37fnupc50BcH7t+lm9UdFI6VadUOeq64OYKtO11dv0J/ThDbVD3taZUM2I5bhmN1LR+b823pdjNjg/hlEY6y8pPyYAPJ47iQeQtcoVbR7eiDtNZzHeeQM8yVsM350r5IcK3or/4q+9HstnydgpeeQ9uxePVCRqH9hvtRtDHcIPa+LlxmamrOdDyzHIEMi7Zxtjv2nc6RjljXZdRBF2HDcDrwL34JLnQ3Yl6RPvRpXAXa87e5AiukB8uGCs1EtPkDsVpxRRlQ9UL1S51P40Iv75E10Kvh1vKaGNt00+mTeYuFhL5AhxBY5uvvcQ+2BHgvOVc7WqLWrGJ+KdYBPGUKCI5uK9eoRbQGk8z5rBnBPsjF8Kt5zGxk3BW/MF3v2w67MFP+Vx5XLVY3UNTW6vSXdCtg9t3lNFuugE3lPGWFojH+sB6CGqmoyPQ+cp5yrUCND4M1xOXiU1kthujm1B36GJmMtwmH3Mi9yFoYldRJzsrWybvovBXPlIeUE1UJ2qc2q+163UDQNN9jMeNs8E1eix3LTuQbGsjuP2cty93dHUGuB67StFJWFPcRXxDbCAz3L50HeoTei64ju9ZDrr3SN4oRkHnw6Gvn4D6uejx80xly7g63GL+mdBY2CCuBp/zWLVaHa95AvUZr3uiW62PNzwx5BnjTU9MeeZ4yxNLHpJgfWLNsyXY8xxP7AnOp848VwKahz1FE6AvJpD5xFMyH/p6ApVPP2USmXzPUzaRzeee8Yl8vpAoJkFeFqo6qk2aUk0/Lak7qRuh9zdcgl5Vx1RmWmxubHlqKUCSrSrbbls3u91x1MG6Mp1nXePQ6ths/BpWn7gPFfqru6l7K6Vn0uCu39vzCYuzw7mv+MrgBm+JtUVB8ZViujJC9UC1Vt1GowMVyNBxoGlTDWHG+8Z8U2uzxrLf0h9O57x1sq2ufbXjR3tLp8q1z9UXpSEDzmKhxPewioJq7i6metNnGDeT4ylja8HdRyY043cLPUWt7CRkcUuFS3lJuQLcEK+5rdms7Q9q81i/1zDSWN8kM38EypmAWKznrIts7exux3XHWmcPlz+6HbuHDsFDiZfEB+R4cIcx1El6NtPSc4l1gUNJ528LPLjmNFkVcLXH4B7cEbTnhfq4ZqG2C/z+K/1JuCH2MIWU/6dgBdIHdFllPwfnEebq79ShX0KVDMIbEEbyMrnBPZRCmCj6G3AM2dCxvuUdfJEwWuToe3QJMxEq5w5Hgr8fI8SJF3yXyNLg5v2tYr2yl6qq+r56h2YouImXug+gG0QbteB3c80tLA7kIrLc2tHG2m/a+zo3Oqq5HoLiDYe8fo0fgT4wkTRQn1Fz6dbMFQ8KCt0ZnJHAbxEGiLcVi5QxkGHr1K00Cu1ObWfowIf1Aw2M8YxxDLjdr8E5hiM/IPG2ZdYXtk32tg6Ncy9E7CPUhQ7FBPw8HkxOIG6Qc6HXN6RW06+ZJGabpwN7kDNyfflPBVLIFq/5FstmybspwpQ21V3VYfAUA7QxOjecyknDGmO2qbm5suW15QKy1TrBlmqv4dA6rzmLXbPQblg4bodTP0IucWdQsfRjhmJOetaw2Vxz/rVQWbggdiIw6KMz3K+oaGovPRCUzd+zgm3DfcJb+BzhsRgmfuybJxshT1YEKXWqm6oP1EvAzzfVVdbLDFfBU84x9YXuwyAvkC+shbap9q6OCCfq+tl1Ci3AxuFpRC3S4v7e/SG1CmqzlUfDBbI3uIP8ImGQGCPTyFvK/OS+kNdFysmqDuqaGoP2hrZEN1ffC7y9y3TP9KF5uWUw3ONZ23PbGegWo53JrgBUgV3GduDp5FQi1G2mboGfn8/08TRiH3A43LFXCUNFBd8VXORNIVqYKH7nu0WWKa+r8FV+opwNzpXS3NJs1Q7W1YMdnDDMMaaYaLhvb7MMQcKsCtuntrlwQozzjrPQNRQNx5T4SbwdOY9g3WXuIiqLVnkimFOe+Wwqd5fn+O3CMDFQdl9WJM9QVFc+UO5QZaqDNY80u7RDdLX0T/Q1ZK9kJ+QLFOngoZ6pjqlzNalaUfdQdxCqtrWRMf1gKjbnwG0ct96ybreNsjdx2OHkNruywIOY8Ev4OiLMPZDUUOchfn0YGVsL3P4SuOW/FIKEj8VkuVFxVJENLuq2agVkn157WDtMF6i/qV9uaAGZ/YFpqLmq5YZlKZJkVdsO2gaDz7zuWOxUok1d+9FBWGX8G9C2hXAL3+cW6QzqKsTRl43zFLP9ucs8z88VGovT1VU1pyHbEN0OXSvIt0WGUOMI0yWj21xq7mTxRfKRKOtN0JsT9sr2Pg6jc5vzgSvJNQ8NwbLwCxhGpJIlxK/kSvd1qgGVQ3/E8IyW7eHZBH0ngcvlz8I+MsXuckpxQTFTGa36VbVb3VfDa69o5+vi9XLDfkOm0d/0rWkpVKgOOYwMt1a3lYHDSXFYwMmOddWGLLuPdoTucJqIcE8in4B+dqO/AGWb6XnJRrG7oIIuC5wwT9y3Z2fhlo3r16xevmThvNkzp07KGTsqKzszo1+P3l07tWvfplVi87io2Ib1ImpXDwms7O/hqdLS0gN7ijatXbFozvSJY4YN6tu9U7uWifAI/J0lnT5/HfB0ya5VS+bNnDxu5NCM3l07pLSITWxYr2a1Kjzlg/q8fcBL+3ZsWbdy8ZzpE0ZnDezdpX1yUpNGYbWqVWYJH8dbXli3etmiuTOn5IwePnhA726dUpObN05sFFEnxK+awDiJ/2aJkl1bC/KWLcidmjMq682XJcQ0qBsSUMlD/H2NXYWbYImFc2ZMGjcya1C/nl06tG3VLA4CsXvbhryl82ZOgjj06dq+TVKTyLCagZU8+NtWPFC8s3DT+vwVSxbMnjFlwpgRWYP6d+ud3j6lVVJCbP1GdWvVqBIgeFDyX2/shefX5S1fNG/W1IljYd3+vbrC1lo0SYyqX69WQPXKPE7/Ldyl3sPZt3v7Nlhn1bJF82fPmDpx3KjsoYMG9OnRpVNa65TmiXGRMRH1gmsHVRUqe9xOrLT8lb27ijYXrIE35s2aNmn86OyhA/v16pbevm3rhKTGUQ3CQqsF+1fiCNr11jiWHixPog3r8lYuXTQPlpw0fsyIYYMH9uvdvVOXtLatm7aIj20QFV4nGM6vquApX/Fg+Yr5K5cumDPzt1j07paeltKqWXxsZETNOtWrVqY5wvl7Muzcsn71knkzJo0dntmve6e2LRPhoIIDKjFvjbP313du2/RbTkwYA7vp28N7Ykkx8Q3DQ4MDBT+G+PNWNqxdtXTB7OlwtsMyIcYd27WOT4qNDA8NDK7C029Nn317drzZMMR4zsxpk3NGjR0OQe7brWfnDqmtUprHNY1tFN7Au+MqVQUakhbdtnHNm4KBHfRIT0tOiouKCK1RVcSZt/x8+fAeQOu2zRMbR4U1CA3xD/rzAZTHsLRkz46tGyFBFsM5T84ZM2JoeRB/O7X69WoHBvuJLOZ2lD9fXLRxzfIFuVPGZQ/2hrBFfDSUtB/nfkvBlpbsLty4diUU7ZTxo7IG9u2ento6KS66ft2QKoEc9feiLf0t4BvfVMibIuzTPT2tTYumTaLq1q9ZvWol1l1e6/uLd23fuqmgXGzm5s6YMn7i6PJE6dG7S6f2yW1bNmucEB0RWS8ktLpfYCWGh/TcAT+b91vFQAlk9hkAJ9kuuUVc0+iGdcJrVq9clWf+XDK/hebgvl1FWyChly6cM3Nq+YsDenfv3B5SIKFRbH0otQChCkO6fn8c8r8Q8n9l+eNQasNgAz06wzrNE5t4ox9czb8SxeKON6KxftXiOdNyRg7p3zO9XUv44NpBVTjyLaoUFhoUUrUyw5OYj2P/Xu/OvUW52Jswk3LGjBw2pN/A3t27dExJa12eL7BOzUA4kUoMRoLIzZo6YfTwzP4gNSktExtHhtcOqFGJJd9SgW+0DBJyc8Ha1csXL/D+/PjRI7IyM/r27No+va03WLGN6oeGhQQEVRFgGz5On99rsNBbg0sWeE8NymRQP6/AtGnZNK5hdFhoSDV/VqQwxx9B3V/sraq8FYvn506fPH708CED+/bs0rFckKIbhNUOrib6edyY9+ny/rBy8Vwo2OzB/Xt2bt+meXx0/TrBb5PWNzv4LT5rVnk3MGva5LE5I4cPAdXqmd61fbuWyc0Sohs3jKgNNR9UhRVplPDZD8qbv3zhbK94D+zT7Y14l6/g81a9L9/Dfm/BrC3XBcgKr+j0gmbhzdPosAa1gwP9GAEi/HuD+3PXalve4WoF+fF/y//fA1ku1HPh0KAM/yY3fgLBOP/1NBRB0ZaN6/JBO+aV6/Po7KzMvhk9u/3+x61v/jjf241BSbMGZ/Tq171zR9CVpMQmkTH1y+sjQGQJ+s/iDckLu5o47k3ydumQ3K5FYpNor3aHgHbjlPOPg/nTvjqW7yvMuy8a+2+CBlEr2rw+7/fuB5vrDKWdAAJZu0ZA5d8q+0+15z3Loi0b1q6GsvWWk7edDOoPn9QRUispIaoxfFP1mgFVPAL1l6V2b4eKhWScDck16o2EQG9sFhPXMCw02C9QYFzk3z6uBF7Z8KbIp/xxnGmQv9Hed6qB+nlQ979Xys7C8l7nVc0pE8aNgjzu1723t9pbxDfzFkq9kCCQFbcH83mjnKX7doEcrloyPxdONxsMBnQI6P6ghzXBX9C44+9L/KWhlteKNwKwBkgzKEp0w9DwkKByZUCjG4bX8Va9yJa/Vrxj64b8FYvnefMoe0jGGysTmwC9CELNYX8J2L4/TAnE67fGldQ6PqYhlGKVQJ7G/80p/Z7YK980onLn1sqb1+DG/t25vS0VDsIHFsAHer2Wd02vEWoJKg9WK7DKn1Ko9A+B2bQe+hO4ij8bmMQm9aPq1aoOO6IduM9f3wEhKxeZN7kzbtSwwV4Z6+R1BrHxjaCpea0I603n8sf37fbqPNiIP8JX3svfhOSNFWyR2BisYE3/INFDon9Z7E07+pfoTBg7ytvFe/bpmu4VnaSE6CaREbUhHapAtZXvI3caFFjmsHKvUp5noHvQZQWSeas1OvB7W/TGy3ugUDvtvc4RDim4NkSM+JuBy5GmNKUpTWlKU5rSlKY0pSlNaUpTmtKUpjSlKU1pSvP/1JSGNKQhDWlIQxrSkIY0pCENaUhDGtKQhjSkIQ1pSOP/1PgvZoamlQ==
        summary:
          objects: 70
          samples: 2957
          near: 4.07
          far: 99.97
          rules:
            warning:
              quality: 0.3
              probability: 0.5
              pcd: 86.34
              assured_range: 79.78
              refuted_at: null
            nominal:
              quality: 0.5
              probability: 0.5
              pcd: 65.59
              assured_range: 59.5
              refuted_at: 74.96
            braking:
              quality: 0.5
              probability: 0.8
              pcd: 55.87
              assured_range: 48.62
              refuted_at: 59.48
          frequencies:
            7:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 8.0
            8:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 22.0
            9:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 20.0
            10:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 32.0
            11:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 34.0
            12:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 43.0
            13:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 48.0
            14:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 53.0
            15:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 59.0
            16:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 60.0
            17:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 60.0
            18:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 7.0
            - 54.0
            19:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 17.5
            - 43.5
            20:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 25.0
            - 36.0
            21:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.5
            - 33.0
            - 26.5
            22:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 6.5
            - 32.0
            - 21.5
            23:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 13.5
            - 39.0
            - 7.5
            24:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 22.5
            - 37.5
            - 0.0
            25:
            - 0.0
            - 0.0
            - 0.0
            - 3.0
            - 25.0
            - 32.0
            - 0.0
            26:
            - 0.0
            - 0.0
            - 0.0
            - 9.0
            - 25.0
            - 27.0
            - 0.0
            27:
            - 0.0
            - 0.0
            - 0.0
            - 16.0
            - 22.83
            - 21.17
            - 0.0
            28:
            - 0.0
            - 0.0
            - 2.67
            - 19.33
            - 28.17
            - 9.83
            - 0.0
            29:
            - 0.0
            - 0.0
            - 8.0
            - 19.67
            - 31.0
            - 0.33
            - 0.0
            30:
            - 0.0
            - 0.0
            - 15.33
            - 19.83
            - 25.83
            - 0.0
            - 0.0
            31:
            - 0.0
            - 5.5
            - 16.0
            - 17.83
            - 21.67
            - 0.0
            - 0.0
            32:
            - 1.33
            - 10.5
            - 16.33
            - 22.5
            - 13.33
            - 0.0
            - 0.0
            33:
            - 7.67
            - 10.0
            - 15.67
            - 25.67
            - 5.0
            - 0.0
            - 0.0
            34:
            - 13.0
            - 10.5
            - 13.17
            - 26.33
            - 0.0
            - 0.0
            - 0.0
            35:
            - 18.67
            - 9.83
            - 12.33
            - 23.17
            - 0.0
            - 0.0
            - 0.0
            36:
            - 24.17
            - 8.5
            - 16.67
            - 13.67
            - 0.0
            - 0.0
            - 0.0
      pedestrian:
        objects: 0
        evidence: eJwDAAAAAAE=
        summary:
          objects: 68
          samples: 2830
          near: 4.01
          far: 99.92
          rules:
            warning:
              quality: 0.3
              probability: 0.5
              pcd: 61.69
              assured_range: 56.43
              refuted_at: 68.12
            nominal:
              quality: 0.5
              probability: 0.5
              pcd: 46.11
              assured_range: 41.37
              refuted_at: 50.42
            braking:
              quality: 0.5
              probability: 0.8
              pcd: 38.7
              assured_range: 36.26
              refuted_at: 42.17
          frequencies:
            7:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 8.0
            8:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 22.0
            9:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 28.0
            10:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 27.0
            11:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 32.0
            12:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 40.0
            13:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 42.0
            14:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 55.0
            15:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 5.5
            - 52.5
            16:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 18.5
            - 40.5
            17:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 30.5
            - 28.5
            18:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 42.0
            - 17.0
            19:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 7.5
            - 41.5
            - 10.0
            20:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 21.5
            - 36.5
            - 3.0
            21:
            - 0.0
            - 0.0
            - 0.0
            - 0.5
            - 30.5
            - 30.0
            - 0.0
            22:
            - 0.0
            - 0.0
            - 0.0
            - 8.5
            - 30.5
            - 21.0
            - 0.0
            23:
            - 0.0
            - 0.0
            - 0.0
            - 19.0
            - 28.0
            - 13.0
            - 0.0
            24:
            - 0.0
            - 0.0
            - 2.5
            - 25.5
            - 27.5
            - 5.5
            - 0.0
            25:
            - 0.0
            - 0.0
            - 11.33
            - 23.17
            - 26.0
            - 0.5
            - 0.0
            26:
            - 0.0
            - 0.5
            - 20.17
            - 23.33
            - 17.0
            - 0.0
            - 0.0
            27:
            - 0.0
            - 9.0
            - 18.33
            - 21.67
            - 11.0
            - 0.0
            - 0.0
            28:
            - 3.83
            - 11.67
            - 17.67
            - 20.83
            - 5.0
            - 0.0
            - 0.0
            29:
            - 12.0
            - 10.83
            - 18.17
            - 18.0
            - 0.0
            - 0.0
            - 0.0
            30:
            - 18.0
            - 11.5
            - 16.33
            - 13.17
            - 0.0
            - 0.0
            - 0.0
            31:
            - 24.33
            - 11.83
            - 16.33
            - 6.5
            - 0.0
            - 0.0
            - 0.0
            32:
            - 29.5
            - 11.5
            - 16.0
            - 1.0
            - 0.0
            - 0.0
            - 0.0
            33:
            - 37.17
            - 7.83
            - 14.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            34:
            - 41.33
            - 9.17
            - 7.5
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            35:
            - 47.0
            - 10.5
            - 2.5
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            36:
            - 52.83
            - 7.17
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
  - image:
      brightness: 0.699
      contrast: 0.0101
      sharpness: 0.5
    classes:
      vehicle:
        objects: 0
        evidence: eJwDAAAAAAE=
        summary:
          objects: 60
          samples: 2521
          near: 4.02
          far: 99.99
          rules:
            warning:
              quality: 0.3
              probability: 0.5
              pcd: 41.59
              assured_range: 35.45
              refuted_at: 47.54
            nominal:
              quality: 0.5
              probability: 0.5
              pcd: 30.99
              assured_range: 27.24
              refuted_at: 36.26
            braking:
              quality: 0.5
              probability: 0.8
              pcd: 26.0
              assured_range: 23.11
              refuted_at: 27.11
          frequencies:
            7:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 9.0
            8:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 14.0
            9:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 18.0
            10:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 22.0
            11:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 22.0
            12:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 23.0
            13:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 9.0
            - 23.0
            14:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 20.5
            - 17.5
            15:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 3.0
            - 30.5
            - 10.5
            16:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 16.0
            - 29.5
            - 4.5
            17:
            - 0.0
            - 0.0
            - 0.0
            - 1.0
            - 22.0
            - 27.0
            - 0.0
            18:
            - 0.0
            - 0.0
            - 0.0
            - 9.0
            - 20.0
            - 20.0
            - 0.0
            19:
            - 0.0
            - 0.0
            - 0.0
            - 19.5
            - 22.0
            - 8.5
            - 0.0
            20:
            - 0.0
            - 0.0
            - 8.5
            - 18.5
            - 23.0
            - 2.0
            - 0.0
            21:
            - 0.0
            - 0.5
            - 18.0
            - 11.5
            - 22.0
            - 0.0
            - 0.0
            22:
            - 0.5
            - 8.0
            - 15.0
            - 21.0
            - 8.5
            - 0.0
            - 0.0
            23:
            - 7.5
            - 11.0
            - 12.0
            - 20.5
            - 3.0
            - 0.0
            - 0.0
            24:
            - 15.67
            - 8.33
            - 13.17
            - 17.83
            - 0.0
            - 0.0
            - 0.0
            25:
            - 21.67
            - 6.83
            - 17.33
            - 8.17
            - 0.0
            - 0.0
            - 0.0
            26:
            - 27.0
            - 8.0
            - 16.5
            - 1.5
            - 0.0
            - 0.0
            - 0.0
            27:
            - 32.5
            - 10.83
            - 9.67
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            28:
            - 38.17
            - 9.5
            - 4.33
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            29:
            - 45.33
            - 5.5
            - 1.17
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            30:
            - 49.5
            - 2.5
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            31:
            - 51.67
            - 0.33
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            32:
            - 51.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            33:
            - 52.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            34:
            - 53.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            35:
            - 53.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            36:
            - 53.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
      pedestrian:
        objects: 0
        evidence: eJwDAAAAAAE=
        summary:
          objects: 56
          samples: 2339
          near: 4.07
          far: 99.97
          rules:
            warning:
              quality: 0.3
              probability: 0.5
              pcd: 30.66
              assured_range: 25.75
              refuted_at: 35.41
            nominal:
              quality: 0.5
              probability: 0.5
              pcd: 22.69
              assured_range: 18.76
              refuted_at: 26.32
            braking:
              quality: 0.5
              probability: 0.8
              pcd: 18.11
              assured_range: 17.61
              refuted_at: 21.63
          frequencies:
            7:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 9.0
            8:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 15.0
            9:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 18.0
            10:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 23.0
            11:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 10.0
            - 17.0
            12:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 21.0
            - 8.0
            13:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 6.0
            - 21.0
            - 6.0
            14:
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 17.0
            - 22.5
            - 2.5
            15:
            - 0.0
            - 0.0
            - 0.0
            - 1.5
            - 26.5
            - 16.0
            - 0.0
            16:
            - 0.0
            - 0.0
            - 0.0
            - 16.5
            - 18.0
            - 12.5
            - 0.0
            17:
            - 0.0
            - 0.0
            - 4.0
            - 24.5
            - 14.5
            - 5.0
            - 0.0
            18:
            - 0.0
            - 0.0
            - 16.5
            - 14.0
            - 16.5
            - 0.0
            - 0.0
            19:
            - 0.0
            - 10.5
            - 19.5
            - 9.5
            - 8.5
            - 0.0
            - 0.0
            20:
            - 7.5
            - 11.0
            - 12.0
            - 15.5
            - 3.0
            - 0.0
            - 0.0
            21:
            - 18.0
            - 10.5
            - 8.0
            - 11.5
            - 0.0
            - 0.0
            - 0.0
            22:
            - 28.0
            - 2.0
            - 12.5
            - 6.5
            - 0.0
            - 0.0
            - 0.0
            23:
            - 30.0
            - 7.5
            - 12.5
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            24:
            - 34.83
            - 7.17
            - 7.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            25:
            - 40.0
            - 6.67
            - 2.33
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            26:
            - 45.33
            - 3.67
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            27:
            - 50.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            28:
            - 50.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            29:
            - 50.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            30:
            - 50.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            31:
            - 50.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            32:
            - 49.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            33:
            - 48.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            34:
            - 48.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            35:
            - 49.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            36:
            - 50.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
            - 0.0
checksum: sha256:3091d31d7194f4172b0f92ed258b800b75e1933dcc16a4146ccf03d81f20acb2
