//! The table from RPCs to handlers, from which both the gRPC service and its JSON form are made.
//!
//! Over JSON, `POST /json/<Rpc>` takes one request. It gives one response, or one a line.

use std::convert::Infallible;

use axum::body::Body;
use axum::extract::{FromRequest, State};
use axum::http::Extensions;
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Json, Router};
use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tonic::{Request, Response, Status, Streaming};

use super::service::Service;
use super::{
    Replies, cluster, completion, errors, facts, features, models, status, upload, writes,
};
use crate::pb::facetry_server::Facetry;
use crate::pb::*;

macro_rules! routes {
    (
        unary { $($u:ident $u_rpc:literal ($u_in:ty) -> $u_out:ty = $u_handler:path $(, after $u_wait:path)?;)* }
        streams { $($s:ident $s_rpc:literal ($s_in:ty) -> $s_type:ident<$s_out:ty> = $s_handler:path;)* }
        batches { $($b:ident $b_rpc:literal ($b_in:ty) -> $b_type:ident<$b_out:ty> = $b_handler:path;)* }
        writes { $($w:ident $w_rpc:literal ($w_in:ty) -> $w_type:ident<$w_out:ty>;)* }
    ) => {
        #[tonic::async_trait]
        impl Facetry for Service {
            $(async fn $u(&self, request: Request<$u_in>) -> Result<Response<$u_out>, Status> {
                let ticket = self.admit($u_rpc, request.extensions())?;
                let request = request.into_inner();
                let answer = async {
                    $($u_wait(&self.engine, &request).await?;)?
                    self.work(&ticket, request, $u_handler).await
                };
                self.unary(&ticket, answer).await.map(Response::new)
            })*

            $(type $s_type = Replies<$s_out>;
            async fn $s(&self, request: Request<$s_in>) -> Result<Response<Self::$s_type>, Status> {
                let ticket = self.admit($s_rpc, request.extensions())?;
                let replies = $s_handler(self.call(&ticket), request.into_inner());
                Ok(Response::new(self.stream(ticket, replies)))
            })*

            $(type $b_type = Replies<$b_out>;
            async fn $b(&self, request: Request<Streaming<$b_in>>) -> Result<Response<Self::$b_type>, Status> {
                let ticket = self.admit($b_rpc, request.extensions())?;
                Ok(Response::new(self.batches(ticket, request.into_inner(), $b_handler)))
            })*

            $(type $w_type = Replies<$w_out>;
            async fn $w(&self, request: Request<Streaming<$w_in>>) -> Result<Response<Self::$w_type>, Status> {
                let ticket = self.admit($w_rpc, request.extensions())?;
                let replies = writes::apply(self, self.call(&ticket), request.into_inner());
                Ok(Response::new(self.stream(ticket, replies)))
            })*
        }

        pub fn json() -> Router<Service> {
            Router::new()
                $(.route(concat!("/json/", $u_rpc), post(|State(service): State<Service>, extensions, Decoded(body)| async move {
                    one(service.$u(request(extensions, body)).await)
                })))*
                $(.route(concat!("/json/", $s_rpc), post(|State(service): State<Service>, extensions, Decoded(body)| async move {
                    lines(service.$s(request(extensions, body)).await.map(Response::into_inner))
                })))*
                $(.route(concat!("/json/", $w_rpc), post(|State(service): State<Service>, extensions: Extensions, Decoded(body): Decoded<$w_in>| async move {
                    let answer = async {
                        let ticket = service.admit($w_rpc, &extensions)?;
                        let replies = writes::apply(&service, service.call(&ticket), tokio_stream::once(Ok(body)));
                        service.stream(ticket, replies).next().await.expect("one response for each request")
                    };
                    one(answer.await.map(Response::new))
                })))*
        }
    };
}

routes! {
    unary {
        get_status "GetStatus" (GetStatusRequest) -> GetStatusResponse = status::get, after status::wait;
        ingest_file "IngestFile" (IngestFileRequest) -> IngestFileResponse = upload::ingest_file;
        set_role "SetRole" (SetRoleRequest) -> SetRoleResponse = status::set_role;
        list_features "ListFeatures" (ListFeaturesRequest) -> ListFeaturesResponse = features::list;
        get_hints "GetHints" (GetHintsRequest) -> GetHintsResponse = features::hints;
        describe "Describe" (DescribeRequest) -> DescribeResponse = features::describe;
        search_terms "SearchTerms" (SearchTermsRequest) -> SearchTermsResponse = features::search_terms;
        name "Name" (NameRequest) -> NameResponse = features::name;
        pin "Pin" (PinRequest) -> PinResponse = features::pin;
        complete "Complete" (CompleteRequest) -> CompleteResponse = completion::complete;
        score "Score" (ScoreRequest) -> ScoreResponse = completion::score;
        list_missing "ListMissing" (ListMissingRequest) -> ListMissingResponse = completion::missing;
        list_suspect "ListSuspect" (ListSuspectRequest) -> ListSuspectResponse = completion::suspect;
        list_models "ListModels" (ListModelsRequest) -> ListModelsResponse = models::list;
        compare_models "CompareModels" (CompareModelsRequest) -> CompareModelsResponse = models::compare;
        suggest_experiments "SuggestExperiments" (SuggestExperimentsRequest) -> SuggestExperimentsResponse = models::experiments;
        answer "Answer" (AnswerRequest) -> AnswerResponse = models::answer;
        submit_task "SubmitTask" (SubmitTaskRequest) -> SubmitTaskResponse = cluster::submit_task;
    }
    streams {
        list_tasks "ListTasks" (ListTasksRequest) -> ListTasksStream<ListTasksResponse> = cluster::list_tasks;
        list_facts "ListFacts" (ListFactsRequest) -> ListFactsStream<ListFactsResponse> = facts::list;
        backup "Backup" (BackupRequest) -> BackupStream<BackupResponse> = facts::backup;
        watch "Watch" (WatchRequest) -> WatchStream<WatchResponse> = features::watch;
    }
    batches {
        complete_batch "CompleteBatch" (CompleteBatchRequest) -> CompleteBatchStream<CompleteBatchResponse> = completion::complete_batch;
        score_batch "ScoreBatch" (ScoreBatchRequest) -> ScoreBatchStream<ScoreBatchResponse> = completion::score_batch;
    }
    writes {
        ingest "Ingest" (IngestRequest) -> IngestStream<IngestResponse>;
        retract "Retract" (RetractRequest) -> RetractStream<RetractResponse>;
    }
}

/// A request in JSON. Unlike [`Json`], it is refused in the same form as any other request.
struct Decoded<Q>(Q);

impl<Q: DeserializeOwned> FromRequest<Service> for Decoded<Q> {
    type Rejection = axum::response::Response;

    async fn from_request(
        request: axum::extract::Request,
        service: &Service,
    ) -> Result<Self, Self::Rejection> {
        let decoded = Json::from_request(request, service).await;
        decoded.map(|Json(body)| Decoded(body)).map_err(errors::undecodable)
    }
}

fn request<Q>(extensions: Extensions, body: Q) -> Request<Q> {
    Request::from_parts(Default::default(), extensions, body)
}

fn one(answer: Result<Response<impl Serialize>, Status>) -> axum::response::Response {
    answer.map(|response| Json(response.into_inner())).map_err(errors::to_http).into_response()
}

/// One message a line. A failure after the start is a last line `{"error": …}`.
fn lines(answer: Result<Replies<impl Serialize + 'static>, Status>) -> axum::response::Response {
    let line = |reply: Result<_, Status>| {
        let json = match reply {
            Ok(message) => serde_json::to_string(&message).expect("messages are plain data"),
            Err(status) => serde_json::json!({ "error": errors::to_json(&status) }).to_string(),
        };
        Ok::<_, Infallible>(json + "\n")
    };
    let body = |replies: Replies<_>| {
        ([("content-type", "application/jsonl")], Body::from_stream(replies.map(line)))
    };
    answer.map(body).map_err(errors::to_http).into_response()
}
