# Both stages use one base, because the bundle's compiled code is valid only for the Node that made it.
ARG BASE=node:24-slim

FROM ${BASE} AS build
WORKDIR /src
COPY package*.json ./
COPY vendor vendor
RUN npm install --omit=dev --no-audit --no-fund
COPY . .
RUN npm run build

FROM ${BASE}
COPY --from=build /src/bundle /app
USER 65532:65532
ENTRYPOINT ["node", "/app/main.cjs"]
