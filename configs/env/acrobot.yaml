# Swing a two-link arm up
id: Acrobot-v1
