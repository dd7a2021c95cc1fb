"""Pages that a form, a button or a small script leads to.

Reading a page names them, by keys that say what is wanted (`offers`). The downloader later finds, on the live page,
the control that a key stands for (`steps`). Both sides use the same rules, so nothing is sent that was not judged safe.
"""
