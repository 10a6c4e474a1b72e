FROM python:3.13-slim
WORKDIR /function
COPY requirements.txt main.py ./
RUN pip install --no-cache-dir -r requirements.txt
USER 2000:2000
ENTRYPOINT ["python", "/function/main.py"]
