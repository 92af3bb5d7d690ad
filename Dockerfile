# docker build --build-arg SET=autoscaler -t ebbtide-autoscaler .
# Both stages use one base, because the bundle's compiled code is valid only for the Node that made it.
ARG BASE=node:24-slim

FROM ${BASE} AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
ARG SET=autoscaler
RUN npm run build && node dist/runtime/cli/main.js build "$SET" --out /bundle

FROM ${BASE}
COPY --from=build /bundle /app
# A number, so that Kubernetes can tell that it is not root. It writes no file, so the root can be read-only.
USER 65532:65532
ENTRYPOINT ["node", "/app/main.cjs"]
