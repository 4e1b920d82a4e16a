# The example servers, on stdio. podman takes the same words.
#   docker build -t wirescope-examples .
#   docker run --rm -i --read-only --network none -v "$PWD:/work:ro" wirescope-examples dev-assistant
ARG BASE=node:22-slim

FROM $BASE AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build

FROM $BASE
COPY --from=build /app/package.json /app/LICENSE /app/
COPY --from=build /app/out/THIRD-PARTY-NOTICES.txt /app/out/
COPY --from=build /app/out/main /app/out/main
USER node
WORKDIR /work
ENTRYPOINT ["node", "/app/out/main/cli.cjs", "example"]
CMD ["repo-analyzer"]
