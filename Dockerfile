# The example servers, on stdio. No container engine has run this file.
#   docker build -t wirescope-examples .
#   docker run --rm -i --read-only --network none -v "$PWD:/work:ro" wirescope-examples dev-assistant
FROM node:22-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

FROM node:22-slim
COPY --from=build /app/package.json /app/package.json
COPY --from=build /app/out/main /app/out/main
USER node
WORKDIR /work
ENTRYPOINT ["node", "/app/out/main/cli.cjs", "example"]
CMD ["repo-analyzer"]
