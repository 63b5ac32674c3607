# Several copies of the lab behind nginx. See docs/deploying.md.
services:
  lab:
    build: .
    restart: unless-stopped
    deploy:
      replicas: ${LAB_REPLICAS:-4}
    environment:
      STREAMLIT_SERVER_ALLOWED_HOSTS: ${LAB_HOSTS:-localhost 127.0.0.1}
    volumes:
      - ${LAB_CLASS:-./class}:/class:ro

  proxy:
    image: nginx:1.28.0-alpine
    restart: unless-stopped
    depends_on:
      lab:
        condition: service_healthy
    ports:
      - ${LAB_LISTEN:-127.0.0.1:8501}:8080
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
