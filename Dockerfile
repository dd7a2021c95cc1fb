FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/tabletrail \
    && /opt/tabletrail/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.13-slim
COPY --from=build /opt/tabletrail /opt/tabletrail
RUN useradd --create-home --uid 1000 tabletrail
USER 1000
WORKDIR /home/tabletrail
ENV PATH=/opt/tabletrail/bin:$PATH
EXPOSE 8720
ENTRYPOINT ["tabletrail"]
# Every address of the container. Publish the port on the host's loopback alone, as compose.yaml does.
CMD ["serve", "--host", "0.0.0.0"]
